import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RARE } from '../fixture';
import { CODE } from '../sides';

const WITHOUT_PARAMS =
  `ping rpc.discover agent.whoami agent.list agent.inbox sys.info sys.diskUsage job.list terminal.list
  proc.list proc.me net.ip git.status git.diff git.log git.branches git.revParse env.list crypto.uuid
  crypto.random time.now`.split(/\s+/);

/** These cannot succeed without a network, or without a desktop, so what may be timed is this error. */
export const MAY_FAIL = {
  'net.dns': /said no/,
  'web.fetch': /only public/,
  'clip.read': /cannot be reached/,
  'clip.write': /cannot be reached/,
};

/** Each method's parameters, or a function that makes ready for one call, untimed, and gives them. */
export async function examples({ call, cwd }, siteUrl) {
  let count = 0;
  const fresh = () => `data/scratch-${++count}`;
  const written = async (path = fresh()) => (await call('fs.write', { path, content: `${++count} old\n` }), path);
  const newJob = async (command = 'sleep 600') => ({ id: (await call('job.start', { command })).id });
  const newTerminal = async () => ({ id: (await call('terminal.open')).id });
  const terminal = await newTerminal();
  const closeOthers = async () => {
    for (const { id } of (await call('terminal.list')).terminals)
      if (id !== terminal.id) await call('terminal.close', { id });
  };
  const change = () => writeFileSync(join(cwd, 'notes.txt'), fresh());

  return {
    ...Object.fromEntries(WITHOUT_PARAMS.map((name) => [name, {}])),
    auth: { code: CODE, agentId: 'another' },
    'agent.message': { text: 'Done, **nearly**.' },
    'agent.ask': { prompt: 'Go on?' },
    'agent.notify': { body: 'Done.' },
    'agent.progress': { status: 'Working', percent: 50 },
    'agent.delegate': { runner: 'claude', task: 'Say done.' },
    'shell.exec': { command: 'touch data/touched' },
    'job.start': { command: 'true' },
    'job.wait': () => newJob('true'),
    'job.output': async () => {
      const job = await newJob('seq 1000');
      return call('job.wait', job).then(() => job);
    },
    'job.stop': () => newJob(),
    'terminal.open': () => closeOthers().then(() => ({})),
    'terminal.send': { ...terminal, text: 'echo hi' },
    'terminal.key': { ...terminal, key: 'enter' },
    'terminal.wait': terminal,
    'terminal.snapshot': terminal,
    'terminal.resize': () => ({ ...terminal, cols: 100 + (++count % 2), rows: 30 }),
    'terminal.close': newTerminal,
    'fs.read': { path: 'data/4k.txt' },
    'fs.write': () => ({ path: fresh(), content: 'new\n' }),
    'fs.edit': async () => ({ path: await written(), edits: [{ oldText: 'old', newText: 'new' }] }),
    'fs.list': { path: 'flat' },
    'fs.stat': { path: 'data/4k.txt' },
    'fs.tree': { path: 'src/area0' },
    'fs.rm': async () => ({ path: await written() }),
    'fs.mkdir': () => ({ path: fresh() }),
    'fs.rename': async () => ({ from: await written(), to: fresh() }),
    'fs.copy': () => ({ from: 'data/4k.txt', to: fresh() }),
    'proc.kill': { pid: process.pid, signal: 0 },
    'proc.tree': { pid: process.pid },
    'net.http': { url: siteUrl },
    'net.dns': { hostname: 'example.test' },
    'net.ping': { host: '127.0.0.1', count: 1 },
    'web.fetch': { url: siteUrl },
    'web.search': { query: 'gangway' },
    'git.add': () => (change(), {}),
    'git.commit': async () => (change(), await call('git.add', { paths: 'notes.txt' }), { message: 'Add a note' }),
    'git.show': {},
    'search.files': { pattern: 'widget*' },
    'search.find': { pattern: 'widget*' },
    'search.grep': { pattern: RARE },
    'env.get': { name: 'HOME' },
    'env.set': { name: 'COLOUR', value: 'blue' },
    'env.unset': { name: 'COLOUR' },
    'clip.write': { content: 'text' },
    'clip.read': {},
    'crypto.hash': { input: 'text' },
    'crypto.hmac': { key: 'key', message: 'text' },
    'crypto.base64Encode': { input: 'text' },
    'crypto.base64Decode': { input: 'dGV4dA==' },
    'time.sleep': { ms: 0 },
  };
}
