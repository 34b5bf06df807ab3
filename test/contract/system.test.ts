import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startPaired } from '../support/host';

function ownersProcess(...args) {
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)', ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('sys.* and proc.me describe this machine and the workspace', async () => {
  const { agent, workspace } = await startPaired();
  expect(await agent.call('sys.info')).toMatchObject({ platform: process.platform, workingDir: workspace });
  expect(await agent.call('proc.me')).toMatchObject({ pid: process.pid, cwd: workspace });
  const disk = await agent.call('sys.diskUsage');
  expect(disk.capacity).toMatch(/^\d+%$/);
  expect(disk.usedKB + disk.freeKB).toBeLessThanOrEqual(disk.totalKB + 1);
  expect(workspace.startsWith(disk.mount)).toBe(true);
  expect((await agent.call('net.ip')).interfaces).toContainEqual(expect.objectContaining({ address: '127.0.0.1' }));
});

describe('proc.*', () => {
  test('the list is sorted as asked, and shows no arguments', async () => {
    const { agent } = await startPaired();
    const { pid } = ownersProcess('hunter2-on-the-command-line');
    const { processes, truncated } = await agent.call('proc.list', { limit: 100_000, sortBy: 'mem' });
    expect(processes).toContainEqual(expect.objectContaining({ pid, ppid: process.pid }));
    expect(JSON.stringify(processes)).not.toContain('hunter2');
    expect(processes.map(({ mem }) => mem)).toEqual(processes.map(({ mem }) => mem).sort((a, b) => b - a));
    expect(truncated).toBe(false);
    expect(await agent.call('proc.list', { limit: 1 })).toMatchObject({ count: 1, truncated: true });
    expect((await agent.call('proc.tree', { pid: process.pid })).children).toContainEqual({ pid, ppid: process.pid });
  });

  test("the owner's process is signalled only with a yes, and never a whole group", async () => {
    const { agent, owner } = await startPaired();
    const child = ownersProcess();
    const ended = once(child, 'exit');
    const call = agent.call('proc.kill', { pid: child.pid, signal: 'term' });
    expect((await owner.answer('once')).rules).toEqual([]);
    expect(await call).toEqual({ pid: child.pid, signal: 'SIGTERM', killed: true });
    expect(await ended).toEqual([null, 'SIGTERM']);
    expect(await agent.call('proc.kill', { pid: child.pid })).toMatchObject({ killed: false });
    await expect(agent.call('proc.kill', { pid: -child.pid, signal: 0 })).rejects.toMatchObject({ code: -32602 });
  });
});

test("env.* changes that agent's overlay only, and shows no credentials", async () => {
  vi.stubEnv('DEPLOY_TOKEN', 'tok-5f2b9c81d7');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { agent, pair } = await startPaired({ shell: true });
  const other = await pair('other');
  expect(await agent.call('env.get', { name: 'DEPLOY_TOKEN' })).toMatchObject({ exists: false, value: null });
  expect(await agent.call('env.get', { name: 'constructor' })).toMatchObject({ exists: false });

  await agent.call('env.set', { name: 'ZZ_B', value: 2 });
  await agent.call('env.set', { name: 'ZZ_A', value: '' });
  expect((await agent.call('env.list', { prefix: 'ZZ_' })).vars).toEqual([
    { name: 'ZZ_A', value: '' },
    { name: 'ZZ_B', value: '2' },
  ]);
  expect((await agent.call('shell.exec', { command: 'echo $ZZ_B' })).stdout).toBe('2\n');
  expect((await other.call('env.list', { prefix: 'ZZ_' })).count).toBe(0);
  expect(process.env.ZZ_B).toBeUndefined();
  for (const name of ['ZZ_B', 'HOME']) {
    await agent.call('env.unset', { name });
    expect((await agent.call('env.get', { name })).exists).toBe(false);
  }
});

test('crypto.* agrees with published vectors, and keeps its input out of the log', async () => {
  const { agent, owner } = await startPaired();
  expect(await agent.call('crypto.hash', { algorithm: 'MD5', input: 'abc' })).toEqual({
    algorithm: 'md5',
    digest: '900150983cd24fb0d6963f7d28e17f72',
    length: 16,
  });
  expect((await agent.call('crypto.hash', { algorithm: 'ripemd160', input: 'abc' })).digest).toMatch(/^8eb208f7/);
  const signed = await agent.call('crypto.hmac', { key: 'Jefe', message: 'what do ya want for nothing?' });
  expect(signed.digest).toMatch(/^5bdcc146bf60754e/);
  const [{ id }] = await owner.call('log.query', { limit: 1 });
  expect(JSON.stringify(await owner.call('log.detail', { id }))).not.toContain('Jefe');

  expect((await agent.call('crypto.random')).value).toMatch(/^[\da-f]{32}$/);
  expect((await agent.call('crypto.uuid')).uuid).toHaveLength(36);
  const { encoded } = await agent.call('crypto.base64Encode', { input: 'né 测试' });
  expect(await agent.call('crypto.base64Decode', { input: `${encoded}\r\n` })).toEqual({ decoded: 'né 测试' });
  await expect(agent.call('crypto.base64Decode', { input: 'not base64!' })).rejects.toThrow('input: must be base64');
  await expect(agent.call('crypto.random', { bytes: 1025 })).rejects.toMatchObject({ code: -32602 });
});

test('time.now applies the zone to every local field', async () => {
  const { agent } = await startPaired();
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2026-12-31T15:30:05Z') });
  onTestFinished(() => void vi.useRealTimers());
  expect(await agent.call('time.now', { timezone: 'Asia/Tokyo' })).toMatchObject({
    iso: '2026-12-31T15:30:05.000Z',
    local: expect.stringMatching(/^1\/1\/2027, 12:30:05\sAM$/),
    components: { year: 2027, month: 1, day: 1, hours: 0, minutes: 30, seconds: 5, weekday: 'Friday' },
  });
  await expect(agent.call('time.now', { timezone: 'Mars/Olympus' })).rejects.toThrow('timezone');
  expect(await agent.call('time.sleep', { ms: 1 })).toEqual({ sleptMs: 1, requestedMs: 1, capped: false });
});

test('rpc.discover gives every method with its parameters', async () => {
  const { agent, owner } = await startPaired();
  const { methods } = await agent.call('rpc.discover');
  const tools = await owner.call('host.tools');
  expect(methods.map(({ name }) => name)).toEqual(['ping', 'auth', ...tools.map(({ name }) => name)]);
  expect(methods.find(({ name }) => name === 'shell.exec').params).toContainEqual(
    expect.objectContaining({ name: 'command', required: true }),
  );
});
