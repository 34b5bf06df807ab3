import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished } from 'vitest';
import { connectToHost } from '../../../main/owner/local/client';
import { pair } from '../../support/agent';
import { commandLine, ROOT } from '../../support/cli';
import { writeFiles } from '../../support/folders';
import { watch } from '../../support/owner';
import { memoryOf, runningIn } from '../../support/processes';
import { labelOf, textFor } from './versions.js';

const FULL = process.env.SOAK === 'full';
export const CLI = join(ROOT, 'dist/main/cli.js');
export const PATIENCE = { timeout: 30_000 };

/** How much of something the test suite does, and how much `npm run soak` does. */
export const scale = (quick, full) => (FULL ? full : quick);

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The command line, with one of this folder's scripts loaded into it. */
export function commandLineWith(script, options) {
  const preload = ['--expose-gc', '--import', join(import.meta.dirname, script)];
  return commandLine({ ...options, command: [process.execPath, ...preload, CLI] });
}

export function report(figures) {
  if (FULL) process.stdout.write(`\n${expect.getState().currentTestName}\n  ${JSON.stringify(figures)}\n`);
}

/** `gangway start` with an owner attached. `view` leads to the host's files, if it has mounts of its own. */
export async function boot(user, { flags = [], attends = false, view = () => '' } = {}) {
  const running = await user.start(['--quiet', ...flags]);
  const { url, child } = running;
  const client = await connectToHost(view(child.pid) + user.dataFolder);
  onTestFinished(() => client.close());
  const owner = await watch(client, { attends });
  return {
    ...running,
    owner,
    memory: () => memoryOf(child.pid),
    resume: (token) => pair(url, { token }),
    async pair(label = 'tester') {
      const { pairing } = await owner.call('host.state');
      const agent = await pair(url, { code: pairing.code, agentId: label });
      const { id } = await owner.until(({ agents }) => Object.values(agents).find((known) => known.label === label));
      return Object.assign(agent, { id, sh: (command, more) => agent.call('shell.exec', { command, ...more }) });
    },
  };
}

export function expectNoProcessLeft({ root }) {
  return expect.poll(() => runningIn(root), PATIENCE).toEqual([]);
}

/** Every `*.whole` file is one version and no other, the log has the call that wrote it, and no draft lies about. */
export function audit(dataFolder, folders) {
  const database = new DatabaseSync(join(dataFolder, 'gangway.db'), { readOnly: true });
  try {
    const column = (sql) => database.prepare(sql).all().flatMap(Object.values);
    expect(column('PRAGMA quick_check')).toEqual(['ok']);
    expect(column('SELECT path FROM undo_changes WHERE call_id NOT IN (SELECT id FROM log)')).toEqual([]);
    const logged = new Set(
      column(`SELECT ifnull(params ->> 'content', params ->> 'characters') FROM log WHERE method = 'fs.write'`),
    );
    const paths = folders.flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((path) => join(folder, path)),
    );
    expect(paths.filter((path) => path.includes('/.gangway-'))).toEqual([]);
    for (const path of paths.filter((one) => one.endsWith('.whole'))) {
      const text = readFileSync(path, 'utf8');
      const label = labelOf(text);
      expect({ path, whole: text === textFor(label), logged: logged.has(text) || logged.has(text.length) }).toEqual({
        path,
        whole: true,
        logged: true,
      });
    }
  } finally {
    database.close();
  }
}

async function startBystander(host, folder, writes) {
  const agent = await host.pair('bystander');
  await host.owner.call('agents.setFolders', { agentId: agent.id, workspace: folder, folders: [] });
  await agent.close();
  const workerData = { url: host.url, token: agent.token, writes };
  const worker = new Worker(join(import.meta.dirname, 'bystander.js'), { workerData });
  onTestFinished(() => worker.terminate());
  await once(worker, 'message');
  const outcome = new Promise((resolve) => worker.on('message', (message) => message.waits && resolve(message)));
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a worker is not a window
  return () => (worker.postMessage('stop'), outcome);
}

/** A host in its own process, with an `agent` to misbehave and a bystander at work in another folder. */
export async function startRig({ user: given, files, bystanderWrites = true, ...options } = {}) {
  const user = given ?? commandLine({ files });
  const aside = writeFiles(join(user.root, 'aside'), { 'notes.txt': 'notes' });
  const host = await boot(user, options);
  const stopBystander = await startBystander(host, aside, bystanderWrites);
  return {
    ...user,
    ...host,
    agent: await host.pair(),
    /** Checks what must hold after any load or fault, and ends the host. */
    async finish(figures = {}) {
      const { faults, waits } = await stopBystander();
      expect(faults).toEqual([]);
      const { peak } = host.memory();
      // Mounts of its own go with the host.
      for (const folder of options.view ? [user.dataFolder, user.workspace] : [])
        cpSync(options.view(host.child.pid) + folder, folder, { recursive: true });
      host.child.kill();
      expect(await host.ended).toMatchObject({ code: 0, stderr: '' });
      await expectNoProcessLeft(user);
      audit(user.dataFolder, [user.workspace, aside]);
      const [p99, worst] = [0.99, 1].map((share) => Math.round(waits[Math.ceil(waits.length * share) - 1]));
      report({ ...figures, peakMB: peak, bystander: { calls: waits.length, p99, worst } });
    },
  };
}
