import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Launcher } from '../../main/os/launcher';
import { findTree, trySignal } from '../../main/os/process-tree';
import { run } from '../../main/os/run';
import { IS_ROOT } from '../support/account';
import { writeFiles } from '../support/folders';
import { pair } from '../support/agent';
import { commandLine, ROOT } from '../support/cli';
import { startPaired, tempFolder } from '../support/host';
import { copyNode } from '../support/node';

const isAlive = (pid) => findTree((entry) => entry.pid === Number(pid)).length > 0;
const allEnd = (pids) => expect.poll(() => pids.filter(isAlive), { timeout: 20_000 }).toEqual([]);

async function shell(options) {
  const started = await startPaired({ shell: true, sandbox: false, ...options });
  return { ...started, exec: (command, more) => started.agent.call('shell.exec', { command, ...more }) };
}

describe('shell.exec', () => {
  test('gives output and the exit code, and is ok whatever that is', async () => {
    const { exec } = await shell();
    expect(await exec('echo out; echo 错误 >&2; exit 3')).toMatchObject({
      ok: true,
      exitCode: 3,
      signal: null,
      stdout: 'out\n',
      stderr: '错误\n',
      timedOut: false,
      truncated: false,
    });
    expect(await exec('kill -TERM $$')).toMatchObject({ exitCode: null, signal: 'SIGTERM' });
    expect(await exec('if then')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('syntax error') });
  });

  test('takes a folder, variables and input, and carries nothing over to the next command', async () => {
    const { exec, workspace } = await shell({ files: { 'sub/a': '' } });
    const first = await exec('pwd; echo $A$B; cat; export C=1; cd /', {
      cwd: 'sub',
      env: { A: 'x', B: 2 },
      stdin: 'é\0\n',
    });
    expect(first.stdout).toBe(`${workspace}/sub\nx2\né\0\n`);
    for (let round = 0; round < 3; round++) {
      expect((await exec('pwd; echo "[$A$C]"; cat; export C=1; cd /')).stdout).toBe(`${workspace}\n[]\n`);
    }
  });

  test('can write to /dev/stderr by name', async () => {
    const { exec } = await shell();
    expect(await exec('echo a > /dev/stderr; echo b | tee /dev/stdout')).toMatchObject({
      stdout: 'b\nb\n',
      stderr: 'a\n',
    });
  });

  test('runs in a folder that was replaced since the last command', async () => {
    const { exec, workspace } = await shell({ files: { 'sub/old': '' } });
    await exec('true', { cwd: 'sub' });
    rmSync(join(workspace, 'sub'), { recursive: true });
    mkdirSync(join(workspace, 'sub'));
    await exec('touch new', { cwd: 'sub' });
    expect(existsSync(join(workspace, 'sub/new'))).toBe(true);
  });

  test('names a folder that is missing or outside', async () => {
    const { exec } = await shell();
    await expect(exec('true', { cwd: 'nowhere' })).rejects.toMatchObject({
      reason: 'not_found',
      message: expect.stringContaining('nowhere'),
    });
    await expect(exec('true', { cwd: '..' })).rejects.toMatchObject({ code: -32003, reason: 'outside_workspace' });
  });

  test('a timeout kills every descendant, even one that left the group', async () => {
    const { exec } = await shell();
    const command = `sh -c 'sleep 300 & echo $!; (setsid sleep 300 & echo $!); env -i sleep 300 & echo $!; wait'`;
    const result = await exec(command, { timeoutMs: 2000 });
    expect(result).toMatchObject({ ok: true, timedOut: true, signal: 'SIGKILL' });
    const pids = result.stdout.trim().split('\n');
    expect(pids).toHaveLength(3);
    await allEnd(pids);
  });

  test('a background child does not hold up the answer, and ends when its agent is revoked', async () => {
    const { exec, owner, agent } = await shell();
    const { stdout, exitCode } = await exec('sleep 300 & echo $!');
    expect([exitCode, isAlive(stdout)]).toEqual([0, true]);
    await owner.call('agents.revoke', { agentId: agent.id });
    await allEnd([stdout]);
  });

  test('closing the host ends daemons', async () => {
    const { exec, host } = await shell();
    const { stdout } = await exec('setsid sleep 300 >/dev/null 2>&1 & echo $!');
    await host.close();
    await allEnd([stdout]);
  });

  test('huge output keeps its head and tail, and does not kill the command', async () => {
    const { exec } = await shell();
    const result = await exec(`echo FIRST; head -c 30000000 /dev/zero | tr '\\0' x; echo FINAL`);
    expect(result).toMatchObject({ exitCode: 0, truncated: true });
    expect([result.stdout.slice(0, 6), result.stdout.slice(-6)]).toEqual(['FIRST\n', 'FINAL\n']);
    expect(result.stdout.length).toBeLessThan(4.01 * 1024 * 1024);
  });

  test('no output is lost when many commands end at once', async () => {
    const { exec } = await shell();
    const results = await Promise.all(Array.from({ length: 20 }, () => exec('sleep 5 & seq 100000')));
    expect(new Set(results.map(({ stdout }) => stdout.length))).toEqual(new Set([588_895]));
  });

  test('commands work again after the spawner is killed', async () => {
    const { exec } = await shell();
    await expect(exec('kill -KILL $PPID; sleep 300')).rejects.toMatchObject({ reason: 'interrupted' });
    expect((await exec('echo back')).stdout).toBe('back\n');
  });

  test("agents get the tools of the owner's login shell, and none of its credentials", async () => {
    const home = writeFiles(tempFolder(), {
      '.bash_profile': 'echo Welcome; export PATH="$HOME/tools:$PATH" DEPLOY_TOKEN=tok-1234567890',
      'note.txt': 'the key is tok-1234567890',
    });
    vi.stubEnv('HOME', home).stubEnv('SHELL', '/bin/bash').stubEnv('PATH', '/usr/bin:/bin');
    try {
      const { exec } = await shell();
      expect((await exec('echo $PATH')).stdout).toContain(`${home}/tools:`);
      expect((await exec('echo "[$DEPLOY_TOKEN]"; cat ~/note.txt')).stdout).toBe(
        '[]\nthe key is [secret:DEPLOY_TOKEN]',
      );
    } finally {
      vi.unstubAllEnvs();
    }
  });
});

test('no command sees what an earlier one left in its shell, and each can be interrupted', async () => {
  const { agent, workspace } = await startPaired({ files: { "it's here/x": '' } });
  const exec = (command, more) => agent.call('shell.exec', { command, ...more });
  await exec('export A=1; f() { :; }; umask 077; set -e; trap "echo bye" EXIT; cd /; exit 3');
  expect((await exec('echo "[$A]"; type -t f; umask; pwd; jobs')).stdout).toBe(`[]\n0022\n${workspace}\n`);
  expect((await exec('pwd', { cwd: "it's here" })).stdout).toBe(`${workspace}/it's here\n`);
  expect((await exec('grep SigIgn /proc/self/status')).stdout).toBe('SigIgn:\t0000000000000000\n');
  expect(await exec('kill 0; echo survived')).toMatchObject({ stdout: '' });
  expect(await exec('kill -9 $$')).toMatchObject({ exitCode: null, signal: 'SIGKILL' });
  expect(await exec('cat; echo (')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('syntax error') });
  const many = await Promise.all(Array.from({ length: 40 }, (_, index) => exec(`echo ${index}; exit ${index}`)));
  expect(many.map(({ stdout, exitCode }) => [Number(stdout), exitCode])).toEqual(
    many.map((_, index) => [index, index]),
  );
});

describe('a fork that waits for a command', () => {
  async function waitingFork() {
    const launcher = new Launcher();
    onTestFinished(() => launcher.close());
    const spec = { owner: randomUUID(), cwd: tempFolder(), env: { PATH: process.env.PATH } };
    const exec = (command, timeoutMs = 20_000) => run(launcher, { ...spec, command }, { timeoutMs });
    const processes = () => findTree(({ mark }) => mark.includes(spec.owner));
    await exec('true');
    const { pid: fork, ppid: parent } = await vi.waitUntil(
      () => processes().find(({ ppid }, _, all) => all.some(({ pid }) => pid === ppid)),
      20_000,
    );
    return { exec, fork, parent };
  }

  /** Sends a command that the fork cannot read yet. The one beside it shows that the spawner has passed it on. */
  async function sendWhileStopped({ exec, fork }, command) {
    process.kill(fork, 'SIGSTOP');
    const result = exec(command);
    expect((await exec('echo beside')).stdout).toBe('beside\n');
    return { result };
  }

  test('takes its shell along if it is killed', async () => {
    const { exec, fork, parent } = await waitingFork();
    process.kill(fork, 'SIGKILL');
    await allEnd([fork, parent]);
    expect(await exec('echo again')).toMatchObject({ exitCode: 0, stdout: 'again\n' });
  });

  test('leaves to no other fork a command that it had not read', async () => {
    const waiting = await waitingFork();
    const { result } = await sendWhileStopped(waiting, 'touch never');
    process.kill(waiting.fork, 'SIGKILL');
    expect(await result).toMatchObject({ signal: 'SIGKILL', stdout: '' });
    await allEnd([waiting.parent]);
    expect((await waiting.exec('ls')).stdout).toBe('');
  });

  test('runs its command once it is no longer stopped', async () => {
    const waiting = await waitingFork();
    const { result } = await sendWhileStopped(waiting, 'echo late');
    process.kill(waiting.fork, 'SIGCONT');
    expect(await result).toMatchObject({ exitCode: 0, stdout: 'late\n' });
  });

  test('is ended by the timeout if it stays stopped', async () => {
    const { exec, fork, parent } = await waitingFork();
    process.kill(fork, 'SIGSTOP');
    expect(await exec('echo never', 50)).toMatchObject({ timedOut: true, stdout: '' });
    await allEnd([fork, parent]);
  });

  test('does not run on after its shell has died', async () => {
    const waiting = await waitingFork();
    const { result } = await sendWhileStopped(waiting, 'sleep 300');
    process.kill(waiting.parent, 'SIGKILL');
    await allEnd([waiting.parent]);
    trySignal(waiting.fork, 'SIGCONT');
    expect(await result).toMatchObject({ signal: 'SIGKILL' });
    await allEnd([waiting.fork]);
  });
});

test.each([
  ['sleep 300 & kill %1; wait; echo after', {}],
  ['echo $((1 / 0))\necho after', {}],
  ['touch x; echo after', { LC_ALL: 'xx_XX.UTF-8' }],
])('%j runs to its end, as under bash -c', async (command, env) => {
  const { exec } = await shell();
  expect(await exec(command, { env })).toMatchObject({ exitCode: 0, stdout: 'after\n' });
});

test.each([true, false])('a program’s end is reported as bash -c reports it (sandbox: %s)', async (sandbox) => {
  const files = {
    'die.py': 'import os, signal, sys; n = int(sys.argv[1]); signal.signal(n, signal.SIG_DFL); os.kill(os.getpid(), n)',
    'nap.sh': '(sleep 0.2; kill -CONT $$) & kill -STOP $$; wait; exit 7',
  };
  const { exec, workspace: cwd } = await shell({ sandbox, files });
  for (const command of [
    'python3 die.py 11',
    'python3 die.py 2',
    'cd . && python3 "die.py" 15 2>&1',
    `sh -c 'kill -KILL $$'`,
    `sh -c 'exit 143'`,
    'true | python3 die.py 15',
    'false && python3 die.py 15',
    `trap 'exit 5' EXIT && python3 die.py 15`,
    'exit 130',
    'no-such-program a',
    './nap.sh',
    'sh nap.sh',
  ]) {
    const { status: exitCode, signal } = spawnSync('bash', ['-c', command], { cwd });
    expect(await exec(command), command).toMatchObject({ exitCode, signal });
  }
  expect((await exec('no-such-program a')).stderr).toContain('no-such-program: command not found');
});

test('the last program of a line says what it says under bash -c', async () => {
  const files = { 'bin/name': '#!/bin/sh\necho "$0 $1"', 'bin/die': '#!/bin/sh\nkill -KILL $$', lost: '#!/no/such' };
  const { exec, workspace: cwd } = await shell({ files });
  for (const file of Object.keys(files)) chmodSync(join(cwd, file), 0o755);
  for (const command of ['bin/name "a b"', 'cd bin && ./name n* 2>&1', 'bin/die', './lost 2>&1', './none 2>&1']) {
    const { status: exitCode, signal, stdout } = spawnSync('bash', ['-c', command], { cwd, encoding: 'utf8' });
    expect(await exec(command), command).toMatchObject({ exitCode, signal, stdout });
  }
  expect((await exec('set -x && ls lost')).stderr).toMatch(/^\++ ls lost\n$/);
});

test('commands run on a Node whose files in /proc are closed, as after setcap', async () => {
  const folder = tempFolder();
  chmodSync(folder, 0o755);
  cpSync(join(ROOT, 'dist/main'), folder, { recursive: true });
  writeFiles(folder, { 'package.json': '{"type":"module"}' });
  // Linux closes them as well for a program that may be run but not read.
  const node = copyNode(folder);
  chmodSync(node, 0o111);
  const account = IS_ROOT ? { uid: 65_534, gid: 65_534 } : {};
  const spawner = spawn(node, ['spawner.js', folder], { cwd: folder, env: { PATH: '/usr/bin:/bin' }, ...account });
  const launcher = new Launcher({ id: folder, spawner });
  onTestFinished(() => launcher.close());
  const spec = { owner: 'host', cwd: '/', env: {}, command: 'echo ran' };
  expect(await run(launcher, spec, { timeoutMs: 20_000 })).toMatchObject({ exitCode: 0, stdout: 'ran\n' });
});

test('a file that the host was started with open stays out of the sandbox', async () => {
  const user = commandLine({
    command: ['bash', '-c', 'exec "$@" 77</etc/passwd', 'bash', process.execPath, join(ROOT, 'dist/main/cli.js')],
  });
  const { url, code } = await user.start();
  const listed = await (await pair(url, { code })).call('shell.exec', { command: 'readlink /proc/self/fd/77' });
  expect(listed).toMatchObject({ sandboxed: true, stdout: '/dev/null\n' });
});
