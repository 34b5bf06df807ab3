import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../support/agent';
import { httpAddress } from '../support/mcp';
import { commandLineWith, PATIENCE, scale, startRig, times } from './support/rig';
import { newVersion } from './support/versions.js';

const MIB = 1024 * 1024;
const request = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });

/** A bare connection that has sent `text`. `closed` settles when the host hangs up. */
async function dial({ url }, text) {
  const socket = connectTcp(new URL(url).port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  socket.write(text);
  return Object.assign(socket, { hungUp: new Promise((resolve) => socket.once('close', resolve)) });
}

const postToMcp = (token, body, length = Buffer.byteLength(body)) =>
  `POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\nContent-Type: application/json\r\n` +
  `Content-Length: ${length}\r\n\r\n${body}`;

test('many agents and many calls leave memory flat', async () => {
  const [agentCount, callCount, stages] = [scale(20, 200), scale(10_000, 1_000_000), 10];
  const rig = await startRig({ user: commandLineWith('heap.js', { files: { 'src/a.txt': 'a'.repeat(4096) } }) });
  const agents = [];
  for (let index = 0; index < agentCount; index++) agents.push(await rig.pair(`agent-${index}`));
  const usual = [
    ['fs.read', { path: 'src/a.txt' }],
    ['fs.stat', { path: 'src' }],
    ['fs.list', { path: 'src' }],
    ['time.now'],
  ];
  function step(agent, index, count) {
    if (count % 100 === 0) return agent.call('fs.write', { path: `${index}.whole`, content: newVersion() });
    // Each agent that runs commands has a sandbox, with a Node process in it.
    if (count % 100 === 1 && index % 20 === 0) return agent.sh(`echo ${count} > ${index}.out`);
    return agent.call(...usual[count % usual.length]);
  }

  const each = callCount / agentCount / stages;
  const [resident, heap] = [[], []];
  const startedAt = performance.now();
  for (let stage = 0; stage < stages; stage++) {
    await Promise.all(
      agents.map(async (agent, index) => {
        for (let count = stage * each; count < (stage + 1) * each; count++) await step(agent, index, count);
      }),
    );
    rig.child.kill('SIGUSR2');
    heap.push(Number((await rig.see(new RegExp(`Heap ${stage}: (\\S+) MB`)))[1]));
    resident.push(rig.memory().now);
  }
  const perSecond = Math.round(callCount / ((performance.now() - startedAt) / 1000));
  // The first stages load what is needed and fill the caches.
  expect(Math.min(...heap.slice(-2)), String(heap)).toBeLessThan(heap[2] + 3);
  expect(Math.min(...resident.slice(-2)), String(resident)).toBeLessThan(resident[2] + 60);
  const [{ id }] = await rig.owner.call('log.query', { limit: 1 });
  expect(id).toBeGreaterThan(callCount);
  await rig.finish({ agentCount, callCount, perSecond, heap, resident });
});

test('connections that never pair are dropped, and keep nobody out', async () => {
  const rig = await startRig();
  const sockets = [];
  const bare = [];
  for (let count = 0; count < scale(100, 1000); count++) {
    if (count % 2 === 0) sockets.push(await connect(rig.url));
    else
      bare.push(
        await dial(rig, ['', 'GET / HT', 'POST /pair HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{'][count % 3]),
      );
  }
  expect((await (await rig.pair('latecomer')).call('ping')).pong).toBe(true);
  expect(new Set(await Promise.all(sockets.map(({ closed }) => closed)))).toEqual(new Set([4001]));
  await Promise.all(bare.map((socket) => socket.resume().hungUp));
  expect(rig.memory().peak).toBeLessThan(200);
  await rig.finish({ connections: sockets.length + bare.length });
});

test('clients that stop reading hold little memory, and get every reply once they read', async () => {
  const count = scale(300, 1000);
  const rig = await startRig({ files: { big: 'x'.repeat(4 * MIB), page: 'line\n'.repeat(8000) } });
  const { socket, token } = rig.agent;
  const logged = async () => (await rig.owner.call('log.query', { agentId: rig.agent.id, limit: 1 }))[0]?.id;
  socket.pause();
  for (let sent = 0; sent < count; sent++) socket.send(request('fs.read', { path: 'big' }));
  const page = request('tools/call', { name: 'fs_read', arguments: { path: 'page', maxChars: 39_000 } });
  await dial(rig, postToMcp(token, page).repeat(count * 10));
  // It has stalled once its newest row is the same twice running.
  let newest;
  const hasStalled = async () => newest === (newest = (await logged()) ?? Number.NaN);
  await expect.poll(hasStalled, { ...PATIENCE, interval: 300 }).toBe(true);
  const stalledMB = rig.memory().peak;
  expect(stalledMB).toBeLessThan(500);

  let replies = 0;
  socket.removeAllListeners('message');
  await new Promise((resolve) => socket.on('message', () => ++replies === count && resolve()).resume());
  await rig.finish({ unreadMiB: count * 4, stalledMB });
});

test('oversized, deeply nested and half-sent messages cost only their sender', async () => {
  const rig = await startRig();
  const { agent } = rig;
  const size = scale(8, 30) * MIB;
  const shapes = [
    ['['.repeat(size) + ']'.repeat(size), 'nested'],
    [
      request('fs.write', { path: 'a', content: '', more: [] }).replace('[]', '['.repeat(200) + ']'.repeat(200)),
      'nested',
    ],
    [`[${'{},'.repeat(size / 2)}0]`, 'values'],
  ];
  for (const [body, cause] of shapes) {
    expect((await agent.exchange(body)).error.message).toContain(cause);
    const headers = { authorization: `Bearer ${agent.token}`, 'content-type': 'application/json' };
    const reply = await fetch(`${httpAddress(rig)}/mcp`, { method: 'POST', headers, body });
    expect([reply.status, (await reply.json()).error.message]).toEqual([400, expect.stringContaining(cause)]);
  }

  const write = request('fs.write', { path: 'half.whole', content: newVersion(4 * MIB) });
  for (let count = 0; count < scale(3, 50); count++) {
    const { socket, closed } = await rig.resume(agent.token);
    socket.send(write.slice(0, write.length / 2), { fin: false }, () => socket.terminate());
    await closed;
    await (await dial(rig, postToMcp(agent.token, write.slice(0, MIB), write.length))).end().resume().hungUp;
  }
  await expect(agent.call('fs.stat', { path: 'half.whole' })).rejects.toMatchObject({ reason: 'not_found' });
  agent.socket.send(Buffer.alloc(65 * MIB, ' '));
  expect([1006, 1009]).toContain(await agent.closed);
  expect(rig.memory().peak).toBeLessThan(700);
  await rig.finish();
});

test('endless output of commands, jobs and terminals is cut, and can be stopped', async () => {
  const rig = await startRig();
  const timeoutMs = scale(500, 5000);
  await rig.agent.sh('yes &');
  const job = await rig.agent.call('job.start', { command: 'cat /dev/urandom' });
  const { id } = await rig.agent.call('terminal.open');
  const typed = rig.agent.call('terminal.send', { id, text: 'yes', timeoutMs });
  const floods = ['yes', 'cat /dev/zero >&2', 'while :; do printf x; done'];
  for (const result of await Promise.all(floods.map((command) => rig.agent.sh(command, { timeoutMs })))) {
    expect(result.timedOut).toBe(true);
    expect(result.stdout.length + result.stderr.length).toBeLessThan(4.1 * MIB);
  }
  expect(await typed).toMatchObject({ outcome: 'timeout', screen: expect.stringContaining('y\ny\n') });
  await rig.agent.call('terminal.key', { id, key: 'ctrl-c' });
  expect(await rig.agent.call('terminal.wait', { id })).toMatchObject({ outcome: 'prompt', exitCode: 130 });
  expect(await rig.agent.call('job.stop', job)).toMatchObject({ ok: true });
  expect(rig.memory().peak).toBeLessThan(500);
  await rig.finish({ seconds: timeoutMs / 1000 });
});

test('runaway patterns end in an answer or a clear error', async () => {
  const long = 'a'.repeat(200);
  const files = Object.fromEntries(times(scale(50, 2000), (index) => [`${long}/${long}${index}`, '']));
  const rig = await startRig({ files: { ...files, 'a.txt': `${'a'.repeat(scale(5000, 100_000))}!\n` } });
  const grep = (pattern) => ['search.grep', { pattern, path: 'a.txt' }];
  const find = (pattern) => ['search.files', { pattern }];
  const calls = [
    ...[
      '(a+)+$',
      String.raw`^(a*)*\1b`,
      '(?=(a|aa)+$)',
      '((a{999}){999}){999}',
      `${'('.repeat(1999)}${')'.repeat(1999)}`,
    ].map(grep),
    ...[
      `${'*a'.repeat(200)}*b`,
      '{a,b}'.repeat(100),
      `${'**/'.repeat(160)}b`,
      `${'{*a,?*}'.repeat(8)}${'*?'.repeat(90)}b`,
      `${'{*a,?*}'.repeat(5)}${'*?'.repeat(90)}b`,
    ].map(find),
    ['shell.exec', { command: `ls ${'*a'.repeat(4)}*b/${'*?'.repeat(2)}`, timeoutMs: 1000 }],
    ['shell.exec', { command: `echo ${'$('.repeat(8000)}`, timeoutMs: 1000 }],
    ['fs.edit', { path: 'a.txt', edits: [{ oldText: `${'a'.repeat(2500)}b`, newText: '' }] }],
  ];
  const slowest = { ms: 0 };
  for (const [method, params] of calls) {
    const startedAt = performance.now();
    const { reason = 'answered' } = await rig.agent.call(method, params).catch((error) => error);
    expect(['answered', 'invalid_params', 'no_match'], `${reason} ${JSON.stringify(params).slice(0, 60)}`).toContain(
      reason,
    );
    const ms = Math.round(performance.now() - startedAt);
    if (ms > slowest.ms) Object.assign(slowest, { ms, call: JSON.stringify(params).slice(0, 40) });
  }
  await rig.finish({ slowest });
});
