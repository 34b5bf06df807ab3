import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandLine } from '../support/cli';
import { tempFolder } from '../support/host';
import { descendantsOf } from '../support/processes';
import { boot, CLI, commandLineWith, expectNoProcessLeft, PATIENCE, report, scale, startRig } from './support/rig';
import { newVersion } from './support/versions.js';

const failureOf = (call) =>
  call.then(
    () => 'it worked',
    ({ message }) => message,
  );

test('on a full disk changes are refused whole, reading goes on, and all works again once there is room', async () => {
  const disk = tempFolder();
  // The small disk exists only for the host. A data folder this deep has its socket elsewhere, within the test's reach.
  const script = 'mount -t tmpfs -o size=24m tmpfs "$0" && mkdir "$0/work" && exec "$@"';
  const command = ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, disk, process.execPath, CLI];
  const user = {
    ...commandLine({ command, dataFolder: join(disk, 'data'.repeat(30)) }),
    workspace: join(disk, 'work'),
  };
  const view = (pid) => `/proc/${pid}/root`;
  const rig = await startRig({ user, view, flags: ['--cwd', user.workspace], bystanderWrites: false });
  const { agent, owner } = rig;
  const write = (bytes, path = 'a.whole') => agent.call('fs.write', { path, content: newVersion(bytes) });
  const filler = `${view(rig.child.pid)}${disk}/filler`;
  const refusals = new Set();

  for (const room of (await fc.sample(fc.nat(600_000), { numRuns: scale(3, 40) })).concat(0)) {
    await write(100_000);
    expect(() => writeFileSync(filler, Buffer.alloc(24 * 1024 * 1024))).toThrow('ENOSPC');
    truncateSync(filler, statSync(filler).size - room);
    const attempts = [() => write(700_000), () => write(300_000), () => agent.sh('cp a.whole b'), () => write(50)];
    for (const attempt of attempts) refusals.add(await failureOf(attempt()));
    expect((await agent.call('fs.read', { path: 'a.whole' })).size).toBeGreaterThan(0);
    rmSync(filler);
  }
  refusals.delete('it worked');
  for (const message of refusals) expect(message).toMatch(/disk is full|no space left/i);
  expect(refusals.size).toBeGreaterThan(0);

  const { content } = await agent.call('fs.read', { path: 'a.whole' });
  expect(await agent.sh('rm a.whole')).toMatchObject({ exitCode: 0, sandboxed: true });
  await owner.call('undo.apply', { latestIn: user.workspace });
  expect((await agent.call('fs.read', { path: 'a.whole' })).content).toBe(content);
  await owner.until(({ problems }) => Object.keys(problems).length === 0);
  await rig.finish({ refusals: [...refusals] });
});

test('a damaged or newer database is named, and never crashes the host or costs a file', async () => {
  const user = commandLine();
  const first = await boot(user);
  const agent = await first.pair();
  for (let count = 0; count < 200; count++)
    await agent.call('fs.write', { path: `${count % 9}`, content: newVersion() });
  first.child.kill();
  await first.ended;
  const path = join(user.dataFolder, 'gangway.db');
  const sound = readFileSync(path);
  const outcomes = { refused: 0, served: 0 };

  const pages = await fc.sample(fc.noBias(fc.nat(sound.length / 4096 - 1)), { numRuns: scale(3, 40) });
  for (const page of pages.concat(0)) {
    for (const suffix of ['-wal', '-shm']) rmSync(path + suffix, { force: true });
    const damaged = Buffer.from(sound).fill('damage', page * 4096, (page + 1) * 4096);
    writeFileSync(path, damaged);
    const host = await boot(user).catch((error) => error);
    if (host instanceof Error) {
      expect(host.message).toMatch(/There was:\ngangway: .*gangway\.db.*move it away.*\n$/);
      expect(readFileSync(path).equals(damaged)).toBe(true);
      outcomes.refused++;
      continue;
    }
    const before = readFileSync(join(user.workspace, '0'), 'utf8');
    const content = newVersion();
    const use = async () => {
      await (await host.resume(agent.token)).call('fs.write', { path: '0', content });
      await host.owner.call('undo.apply', { fromCall: (await host.owner.call('log.query', {}))[0].id });
    };
    expect(await failureOf(use())).toMatch(/it worked|gangway\.db.*move it away/);
    expect([before, content]).toContain(readFileSync(join(user.workspace, '0'), 'utf8'));
    host.child.kill();
    expect(await host.ended).toMatchObject({ code: 0, stderr: '' });
    outcomes.served++;
  }

  writeFileSync(path, sound);
  const newer = new DatabaseSync(path);
  newer.exec('PRAGMA user_version = 9999');
  newer.close();
  expect(await user.run('start', '--port', '0')).toMatchObject({ code: 1, stderr: expect.stringContaining('newer') });
  await expectNoProcessLeft(user);
  report(outcomes);
});

test('a workspace that is deleted or moved is named, and works again once it is back', async () => {
  const rig = await startRig();
  const { agent, owner, workspace } = rig;
  for (let round = 0; round < scale(4, 20); round++) {
    await agent.call('fs.write', { path: 'a.whole', content: newVersion() });
    await agent.sh('touch before');
    if (round % 4 < 2) rmSync(workspace, { recursive: true });
    else renameSync(workspace, `${workspace}-${round}`);
    if (round % 2 === 0) {
      for (const call of [agent.sh('touch a'), agent.call('fs.list'), agent.call('search.grep', { pattern: 'a' })].map(
        failureOf,
      ))
        expect(await call).toMatch(/not found|does not exist/i);
    }
    mkdirSync(workspace);
    writeFileSync(join(workspace, 'new'), 'new');
    expect(await agent.sh('cat new && rm new')).toMatchObject({ stdout: 'new', sandboxed: true });
    await owner.call('undo.apply', { latestIn: workspace });
    expect(existsSync(join(workspace, 'new'))).toBe(true);
  }
  await rig.finish();
});

test('a sandbox or spawner that dies takes its commands along, and the next command works', async () => {
  const rig = await startRig({ flags: ['--mode', 'full-access'] });
  const victims = [/^bwrap /, /^gangway-helper/, /spawner\.js/];
  const rounds = scale(3, 30);
  for (let round = 0; round < rounds; round++) {
    const victim = victims[round % victims.length];
    const sandbox = victim !== victims[2];
    const running = failureOf(rig.agent.sh(`setsid sleep 301 & touch ${round}; sleep 301`, { sandbox }));
    await expect.poll(() => existsSync(join(rig.workspace, `${round}`)), PATIENCE).toBe(true);
    const family = descendantsOf(rig.child.pid);
    process.kill(family.find(({ command }) => victim.test(command)).pid, 'SIGKILL');
    expect(await running).toContain('Try again');
    const sleepers = family.filter(({ command }) => command.startsWith('sleep')).map(({ pid }) => `/proc/${pid}/cwd`);
    await expect.poll(() => sleepers.filter(existsSync), PATIENCE).toEqual([]);
    expect(await rig.agent.sh(`rm ${round}`, { sandbox })).toMatchObject({ exitCode: 0, sandboxed: sandbox });
  }
  await rig.finish({ rounds });
});

test('after sleep, what has run out of time is gone, and agents carry on', async () => {
  const rig = await startRig({ user: commandLineWith('clock.js', { files: { '.env': 'A=1' } }), attends: true });
  const { agent, owner, child } = rig;
  const trusted = await rig.pair('trusted');
  await owner.call('agents.setMode', { agentId: trusted.id, mode: 'full-access' });
  const waiting = agent.sh('until test -e awake; do sleep 0.02; done');
  const asking = failureOf(agent.call('fs.read', { path: '.env' }));
  const { code } = await owner.until(({ approvals, pairing }) => approvals.length > 0 && pairing);

  for (const signal of ['SIGSTOP', 'SIGUSR2', 'SIGCONT']) child.kill(signal);
  await owner.until(({ approvals, pairing }) => approvals.length === 0 && pairing.code !== code);
  await owner.until(({ agents }) => agents[trusted.id].mode === 'auto');
  expect(await asking).toContain('did not answer');
  await (await rig.pair('morning')).call('fs.write', { path: 'awake', content: '' });
  expect(await waiting).toMatchObject({ exitCode: 0 });
  await rig.finish();
});
