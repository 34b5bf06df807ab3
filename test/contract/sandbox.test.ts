import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { hasStrays, innerPids } from '../../main/os/sandbox/namespace';
import { commitAll, git, writeFiles } from '../support/folders';
import { tempFolder } from '../support/host';
import { startSandboxed } from '../support/sandbox';

vi.mock('../../main/os/sandbox/namespace', { spy: true });

afterEach(() => vi.unstubAllEnvs());

describe('the sandbox', () => {
  test('shows the workspace and the system, and nothing else of the owner’s', async () => {
    const home = writeFiles(tempFolder(), {
      '.ssh/id_ed25519': 'key',
      'diary.txt': 'dear diary',
      '.gitconfig': '[user]\nname = Test Owner\n[http]\nextraHeader = Authorization: x\n',
      '.bash_profile': 'export PATH="$HOME/kit/bin:$PATH"',
      'kit/bin/greet': '#!/bin/sh\ncat "$(dirname "$0")/../share/greeting"',
      'kit/share/greeting': 'hello',
      'kit/notes.txt': 'private',
    });
    chmodSync(join(home, 'kit/bin/greet'), 0o755);
    vi.stubEnv('HOME', home).stubEnv('SHELL', '/bin/bash');
    const { exec, sh, workspace, root, owner } = await startSandboxed({ files: { 'a.txt': 'a' } });

    expect(await exec('greet > greeting; cat greeting')).toMatchObject({ stdout: 'hello', sandboxed: true });
    expect(owner.state.sandbox).toMatchObject({ on: true, detail: expect.stringContaining('bubblewrap') });
    expect(await sh('ls ~ ~/kit ..; test -e ~/.ssh || echo no keys')).toMatch(/^(?![^]*(diary|notes|data))[^]*no keys/);
    expect(await sh('git config --global -l')).toMatch(/^user.name=Test Owner\ncore.excludesfile=.*\n$/);
    expect(await sh(`test -e /proc/${process.pid}/cwd/package.json; echo $?; grep CapEff /proc/self/status`)).toBe(
      '1\nCapEff:\t0000000000000000\n',
    );
    await sh('touch ../beside ~/new /tmp/scratch');
    expect([join(root, 'beside'), join(home, 'new')].filter(existsSync)).toEqual([]);
    expect(await exec('touch ~/kit/bin/x')).toMatchObject({
      exitCode: 1,
      note: expect.stringContaining('sandbox: false'),
    });
    expect(readdirSync(workspace)).toEqual(['a.txt', 'greeting']);
  });

  test('builds C, makes a venv and a repository, and clones it, with nobody to ask', async () => {
    const files = { 'hi.c': '#include <stdio.h>\nint main() { puts("built"); }' };
    const { sh, workspace } = await startSandboxed({ files, attends: false });
    expect(await sh('cc hi.c -o hi && ./hi')).toBe('built\n');
    const venv = '/usr/bin/python3 -m venv --without-pip .venv && .venv/bin/python -c "import sys; print(sys.prefix)"';
    expect(await sh(venv)).toBe(`${workspace}/.venv\n`);
    await sh('git init -q && git add hi.c && git commit -qm First');
    await sh('git remote add origin https://example.com/x.git && git clone -q . copy');
    await sh('git -C copy log && rm -rf copy');
    expect(git(workspace, 'log', '--format=%an %s')).toBe('Test Owner First\n');
    expect(git(workspace, 'remote')).toBe('origin\n');
  });

  test.each(['worktree', 'subfolder'])('commits from a %s, and only what changed', async (kind) => {
    const main = writeFiles(tempFolder(), { 'app/a.txt': 'a', 'other/b.txt': 'b' });
    commitAll(main);
    const cwd = kind === 'worktree' ? join(tempFolder(), 'side') : join(main, 'app');
    if (kind === 'worktree') git(main, 'worktree', 'add', '-q', cwd);
    const { sh, exec } = await startSandboxed({ cwd, attends: false });
    await sh('echo new > new.txt && git add -A && git commit -qam New');
    expect(git(cwd, 'show', '--format=%an', '--name-status', '--relative')).toBe('Test Owner\n\nA\tnew.txt\n');
    expect(git(cwd, 'status', '--short')).toBe('');
    for (const command of [
      'git config core.pager x',
      `touch ${main}/.git/hooks/pre-commit`,
      `rm ${main}/other/b.txt`,
    ]) {
      expect((await exec(command)).exitCode, command).not.toBe(0);
    }
  });

  test('hides a secret file that is there, appears or is replaced, while its server runs on', async () => {
    const { sh, exec, workspace } = await startSandboxed({ files: { '.env': 'A=one', '.env.example': 'A=' } });
    const pid = (await sh('sleep 300 & echo $!')).trim();
    expect(await sh('cat .env .env.example')).toMatch(/^# Gangway.*\nA=$/);

    writeFiles(workspace, { 'api/deploy.key': 'two', draft: 'A=three' });
    renameSync(join(workspace, 'draft'), join(workspace, '.env'));
    expect(await sh('cat .env api/deploy.key')).toMatch(/^(# Gangway.*\n){2}$/);
    for (const command of ['echo x > .env', 'rm .env', 'mv api node_modules', 'ln api/deploy.key copy']) {
      expect((await exec(command)).exitCode, command).toBe(1);
    }
    await sh(`touch api/x && /usr/bin/python3 -c "import os; os.rename('api/x', 'x')" && kill -0 ${pid}`);
    expect(readFileSync(join(workspace, '.env'), 'utf8')).toBe('A=three');
  });

  test('confines a job, and a terminal that was open before a secret file appeared', async () => {
    const { agent, workspace, root } = await startSandboxed({ attends: false });
    const { id } = await agent.call('terminal.open');
    writeFiles(workspace, { '.env': 'PIN=4711' });
    const command = 'touch ../beside; cat .env';
    const { screen } = await agent.call('terminal.send', { id, text: command });
    const { output } = await agent.call('job.wait', await agent.call('job.start', { command }));
    for (const shown of [screen, output]) expect(shown).toContain('hides this secret file');
    expect(existsSync(join(root, 'beside'))).toBe(false);
  });

  test('git stages no stand-in, and a tracked secret is masked and reported', async () => {
    const { sh, workspace, owner } = await startSandboxed({ files: { '.env': 'API_KEY=sk-committed-123456\n' } });
    commitAll(workspace);
    writeFiles(workspace, { '.env.local': 'B=untracked' });
    expect(await sh('git add -A; git status --short; cat .env')).toBe('API_KEY=[secret:API_KEY]\n');
    expect(Object.values(owner.state.problems)).toEqual([expect.stringContaining('git tracks .env')]);

    writeFileSync(join(workspace, '.env'), 'API_KEY=sk-committed-123456\nPIN=4711\n');
    expect(await sh('git add -A; git status --short; cat .env')).toBe('API_KEY=[secret:API_KEY]\n');
  });

  test('a commit leaves secret files as the owner last staged them, byte for byte', async () => {
    const files = { '.env.development': 'A=1\n', 'debug.keystore': Buffer.from([0xff, 0xfe, 1]) };
    const { sh, workspace } = await startSandboxed({ files });
    commitAll(workspace);
    const commit = () => sh('echo x >> a && git add -A && git commit -qam Agent && git show --format= --name-only');
    writeFiles(workspace, { '.env.development': 'A=2\n', '.env.test': 'T=1\n', 'debug.keystore': 'edited' });
    expect(await commit()).toBe('a\n');
    git(workspace, 'add', '-A');
    git(workspace, 'commit', '-qm', 'Owner');
    expect(await commit()).toBe('a\n');
  });

  test('a tracked secret file in a merge conflict shows as the current branch has it', async () => {
    const { sh, workspace } = await startSandboxed({ files: { '.env': 'A=1\n' } });
    commitAll(workspace);
    for (const branch of ['theirs', 'ours']) {
      git(workspace, 'checkout', '-qb', branch, 'main');
      writeFiles(workspace, { '.env': `A=${branch}\n` });
      git(workspace, 'commit', '-qam', branch);
    }
    expect(() => git(workspace, 'merge', '-q', 'theirs')).toThrow('Command failed');
    expect(await sh('git add -A; git show :.env')).toBe('A=ours\n');
  });

  test('its helper does not go by the name of the servers that agents stop by name', async () => {
    const { sh } = await startSandboxed();
    expect(await sh('cat /proc/2/comm /proc/2/cmdline')).not.toContain('node');
  });

  test('a secret file that the owner always allows is shown', async () => {
    const { sh, agent, owner } = await startSandboxed({ files: { '.env': 'PORT=1' } });
    await Promise.all([agent.call('fs.read', { path: '.env' }), owner.answer('always')]);
    expect(await sh('cat .env')).toBe('PORT=1');
  });

  test('what runs later cannot be changed, even after the owner has replaced it', async () => {
    const { exec, workspace, owner } = await startSandboxed({ files: { '.vscode/tasks.json': '{}' } });
    commitAll(workspace);
    await exec('sleep 300 &');
    git(workspace, 'config', 'core.editor', 'vi');
    const attempts = [
      'git config core.pager x',
      'touch .git/hooks/pre-commit',
      'mv .git g',
      'echo > .vscode/tasks.json',
    ];
    for (const command of attempts) expect((await exec(command)).exitCode, command).not.toBe(0);
    expect([git(workspace, 'config', 'core.editor'), owner.state.approvals]).toEqual(['vi\n', []]);
  });

  test.each([
    ['.envrc', 'echo run > .envrc'],
    ['.claude', 'mkdir .claude && echo run > .claude/settings.json'],
    ['.git/hooks/pre-commit', 'git init -q && echo run > .git/hooks/pre-commit'],
    ['.git/config', 'git init -q && git config core.fsmonitor run'],
  ])('a new %s is moved aside until the owner agrees', async (name, command) => {
    const { exec, workspace, owner } = await startSandboxed();
    expect((await exec(command)).note).toContain(`${name} would run outside the sandbox later`);
    expect(existsSync(join(workspace, name))).toBe(false);
    expect(await owner.answer('once')).toMatchObject({ detail: expect.stringContaining('run') });
    await expect.poll(() => existsSync(join(workspace, name))).toBe(true);
    expect(await exec(`rm -r ${name}`)).toMatchObject({ exitCode: 1 });
  });

  test('one that the owner let a file tool write stays, though a command is running', async () => {
    const { sh, agent, owner } = await startSandboxed();
    await sh('sleep 300 &');
    await Promise.all([agent.call('fs.write', { path: '.claude/settings.json', content: '{}' }), owner.answer('once')]);
    expect([await sh('cat .claude/settings.json'), owner.state.approvals]).toEqual(['{}', []]);
  });

  test("one of the owner's stays while a terminal and a job sleep, and the job's own does not", async () => {
    const { sh, agent, owner, workspace } = await startSandboxed();
    await sh('mkfifo wake');
    await agent.call('terminal.open');
    await agent.call('job.start', { command: 'read < wake; echo run > .envrc; read < wake' });
    let tries = 0;
    const stays = async () => {
      const name = `app${tries++}/.envrc`;
      writeFiles(workspace, { [name]: 'mine' });
      await sh('touch looked');
      return existsSync(join(workspace, name));
    };
    await expect.poll(stays, { interval: 1500 }).toBe(true);
    writeFileSync(join(workspace, 'wake'), '\n');
    await owner.until(({ approvals }) => approvals.some(({ summary }) => summary.startsWith('Keep .envrc')));
    expect(existsSync(join(workspace, '.envrc'))).toBe(false);
  });

  test('one is moved aside even if its command also leaves more than the sandbox can cover', async () => {
    const { exec, workspace } = await startSandboxed();
    await exec(`touch {0..900}.key; mkdir $'\\xe9'; echo run | tee $'\\xe9/.envrc' .envrc`).catch(() => {});
    const find = () => String(execFileSync('find', [workspace, '-name', '.envrc']));
    await expect.poll(find).toBe('');
  });

  test('one is moved aside even if it holds what cannot be copied', async () => {
    const { exec, workspace } = await startSandboxed();
    await exec('mkdir x; mkfifo x/pipe; echo run > x/settings.json; mv x .claude');
    expect(existsSync(join(workspace, '.claude'))).toBe(false);
  });

  test('one comes back with its names, modes and times', async () => {
    const { exec, sh, owner, workspace } = await startSandboxed();
    const list = `find . -printf '%p %m %l %Ts\\n' | LC_ALL=C sort | base64`;
    const make = `mkdir -m 770 x/d; touch $'x/\\xe9'; ln -s $'\\xe9' x/link; touch -hd 2001-02-03 x/* x`;
    const { stdout } = await exec(`mkdir x; ${make}; (cd x; ${list}); mv x .claude`);
    await owner.answer('once');
    await expect.poll(() => existsSync(join(workspace, '.claude'))).toBe(true);
    expect(atob(await sh(`cd .claude; ${list}`))).toBe(atob(stdout));
  });

  test("a new repository's settings are judged again when they change under another name", async () => {
    const { sh, exec, workspace } = await startSandboxed();
    await sh('git init -q app; ln app/.git/config other');
    await exec(`printf '[core]\\nfsmonitor = run\\n' >> other`);
    expect(existsSync(join(workspace, 'app/.git/config'))).toBe(false);
  });

  test('a link named like a secret hides its target', async () => {
    const { sh, workspace } = await startSandboxed({ files: { 'config/real': 'A=1' } });
    symlinkSync('config/real', join(workspace, '.env'));
    expect(await sh('cat .env config/real')).not.toContain('A=1');
  });

  test('background children go by the ids that commands see, and end when the agent is narrowed', async () => {
    const { sh, agent, owner, workspace } = await startSandboxed();
    const pid = Number(await sh('sleep 300 & echo $!'));
    const { processes } = await agent.call('proc.list', { limit: 100_000 });
    expect(processes.filter((entry) => entry.pid === pid)).toMatchObject([
      { command: expect.stringContaining('sleep') },
    ]);
    expect(await agent.call('proc.kill', { pid })).toMatchObject({ killed: true });
    await sh(`while kill -0 ${pid} 2>/dev/null; do sleep 0.01; done`);

    await sh(
      'setsid flock lock sh -c "touch held; sleep 300" >/dev/null 2>&1 & until test -e held; do sleep 0.01; done',
    );
    await owner.call('agents.setMode', { agentId: agent.id, mode: 'read-only' });
    await expect.poll(() => isFree(join(workspace, 'lock'))).toBe(true);
  });

  test('a timeout kills what the command started, and the sandbox survives the end of its helper', async () => {
    const { exec, sh } = await startSandboxed();
    await sh('touch warm');
    expect(await exec('setsid sleep 300 & echo $! > pid; wait', { timeoutMs: 500 })).toMatchObject({ timedOut: true });
    await sh('while kill -0 $(cat pid) 2>/dev/null; do sleep 0.01; done');
    await expect(exec('touch .envrc; kill -KILL $PPID; sleep 300')).rejects.toMatchObject({ reason: 'interrupted' });
    expect(await sh('ls -A; touch a')).toBe('pid\nwarm\n');
  });

  test('/tmp outlasts a stop of the sandbox, but a link on the way to the workspace does not', async () => {
    const { sh, exec, root, dataFolder, host } = await startSandboxed();
    const swap = `echo kept > /tmp/notes; cd /tmp; mv ${root} moved && ln -s elsewhere ${root}`;
    await expect(exec(`${swap}; kill -KILL $PPID; sleep 300`)).rejects.toMatchObject({ reason: 'interrupted' });
    expect(await sh(`cat /tmp/notes; test ! -L ${root} -a ! -e /tmp/elsewhere`)).toBe('kept\n');
    await host.close();
    expect(readdirSync(dataFolder, { recursive: true }).filter((path) => path.endsWith('notes'))).toEqual([]);
  });

  test('with --no-write the workspace is read-only, in every mode', async () => {
    const { exec, workspace } = await startSandboxed({ write: false, mode: 'full-access', files: { a: 'text' } });
    expect(await exec('cp a /tmp/b && cat /tmp/b; touch c')).toMatchObject({
      stdout: 'text',
      exitCode: 1,
      note: expect.stringContaining('switched off writing'),
    });
    await expect(exec('touch c', { sandbox: false })).rejects.toMatchObject({ code: -32001 });
    expect(readdirSync(workspace)).toEqual(['a']);
  });

  test('"always" inside the sandbox is no leave to go outside', async () => {
    const { exec, owner, root } = await startSandboxed({ mode: 'read-only' });
    const command = 'touch ../beside';
    await Promise.all([exec(command), owner.answer('always')]);
    expect(await exec(command)).toMatchObject({ sandboxed: true });
    expect(existsSync(join(root, 'beside'))).toBe(false);
    const [result, approval] = await Promise.all([exec(command, { sandbox: false }), owner.answer('once')]);
    expect([result.sandboxed, approval.effects[0].confinement]).toEqual([false, 'left']);
    expect(existsSync(join(root, 'beside'))).toBe(true);
  });

  test.each([
    ['in a folder', "mkdir $'\\xe9'; echo A=1 > $'\\xe9/.env'"],
    ['behind a link to a file', "echo A=1 > $'\\xe9'; ln -s $'\\xe9' .env"],
  ])('does not start where it could not hide a secret file, %s whose name is not UTF-8', async (_, script) => {
    const { exec, workspace } = await startSandboxed();
    execFileSync('bash', ['-c', script], { cwd: workspace });
    await expect(exec('cat .env */.env > copy')).rejects.toThrow('not UTF-8');
  });

  test('runs commands beside a name that is not UTF-8', async () => {
    const { sh } = await startSandboxed();
    await sh(`mkdir $'\\xe9'; echo 1 > $'\\xe9/caf\\xe9'`);
    expect(await sh('cat */caf*; rm -r *')).toBe('1\n');
  });

  test('where it cannot start, nothing runs, the owner is told why, and commands ask', async () => {
    const files = Object.fromEntries(Array.from({ length: 901 }, (_, index) => [`${index}.key`, '']));
    const { exec, owner, workspace } = await startSandboxed({ files });
    await expect(exec('touch a')).rejects.toMatchObject({ reason: 'sandbox_failed' });
    expect(owner.state.sandbox).toMatchObject({ on: false, detail: expect.stringContaining('more than 900') });
    await Promise.all([expect(exec('touch a')).rejects.toMatchObject({ reason: 'denied' }), owner.answer('no')]);
    expect(existsSync(join(workspace, 'a'))).toBe(false);
  });
});

function isFree(lock) {
  try {
    execFileSync('flock', ['-n', lock, 'true']);
    return true;
  } catch {
    return false;
  }
}

test('a fork that waits for a command is no stray, and a daemon is one', async () => {
  const { sh } = await startSandboxed();
  const lookFinds = (strays) =>
    expect.poll(() => hasStrays.mock.results.at(-1)?.value, { timeout: 20_000 }).toBe(strays);
  hasStrays.mockClear();
  await sh('true');
  await lookFinds(false);
  const init = hasStrays.mock.lastCall[0];
  await expect.poll(() => innerPids(init).size, 'bubblewrap, the helper, a shell and its fork').toBe(4);
  expect(hasStrays(init)).toBe(false);
  await sh('env -i setsid -f sleep 300 >/dev/null 2>&1');
  await lookFinds(true);
});
