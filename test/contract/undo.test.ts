import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commitAll, git, writeFiles } from '../support/folders';
import { startPaired, tempFolder } from '../support/host';
import { snapshot } from '../support/tree';

async function undoable(files = {}, options = {}) {
  const started = await startPaired({ files, shell: true, sandbox: false, ...options });
  const { agent, owner, workspace } = started;
  return {
    ...started,
    call: agent.call,
    sh: (command) => agent.call('shell.exec', { command }),
    undo: (more) => owner.call('undo.apply', { latestIn: workspace, ...more }),
    undoCall: (id) => owner.call('undo.apply', { fromCall: id, toCall: id }),
    preview: () => owner.call('undo.preview', { latestIn: workspace }),
    save: (saved) => writeFiles(workspace, saved),
    text: (path) => fs.readFileSync(join(workspace, path), 'utf8'),
    tree: () => snapshot(workspace),
  };
}

const fails = (call, reason) => expect(call).rejects.toMatchObject({ reason });

describe('undo', () => {
  test('brings back a wiped workspace byte for byte, .git included, and can itself be undone', async () => {
    const files = {
      '.gitignore': 'dev.db',
      'src/a.js': 'a',
      'dev.db': randomBytes(1_200_000),
      empty: '',
      'short tail': randomBytes(2 ** 21 + 9),
    };
    const { sh, undo, undoCall, tree, workspace, save } = await undoable(files);
    commitAll(workspace);
    await sh('mkdir -m 750 hollow; ln -s src/a.js link; chmod 755 src/a.js');
    save({ 'new/just saved': 'a moment before' });
    const before = tree();
    await sh('find . -mindepth 1 -delete');
    expect(tree()).toEqual({});
    const { callId, left } = await undo();
    expect([tree(), left]).toEqual([before, []]);
    expect(git(workspace, 'fsck')).toBe('');
    const redone = await undoCall(callId);
    expect(tree()).toEqual({});
    await undoCall(redone.callId);
    expect(tree()).toEqual(before);
  });

  test('brings back all that a wipe in the sandbox could reach, with default settings', async () => {
    const files = { '.gitignore': 'dev.db\n.env', '.env': 'A=1', 'src/a.js': 'a', 'dev.db': randomBytes(100_000) };
    const { agent, owner, workspace } = await startPaired({ files, attends: false });
    commitAll(workspace);
    const before = snapshot(workspace);
    await agent.call('shell.exec', { command: 'find . -mindepth 1 -delete' });
    expect(Object.keys(snapshot(workspace)).filter((path) => !path.startsWith('.git/hooks'))).toEqual([
      '.env',
      '.git',
      '.git/config',
    ]);
    await owner.call('undo.apply', { latestIn: workspace });
    expect([snapshot(workspace), git(workspace, 'fsck')]).toEqual([before, '']);
  });

  test('brings back the workspace folder itself', async () => {
    const { sh, undo, tree, save, text } = await undoable({ 'a/b': 'b' });
    const before = tree();
    await sh('rm -rf "$PWD"');
    await undo();
    expect(tree()).toEqual(before);
    save({ 'a/b': 'newer' });
    await sh('rm a/b');
    await undo();
    expect(text('a/b')).toBe('newer');
  });

  test('walks back one call at a time, through file tools and commands', async () => {
    const { call, sh, undo, tree, owner } = await undoable({ a: 'one\n', b: 'b', 'dir/c': 'c' });
    const states = [];
    for (const change of [
      () => call('fs.write', { path: 'x/y/z', content: 'z' }),
      () => call('fs.edit', { path: 'a', edits: [{ oldText: 'one', newText: 'two' }] }),
      () => call('fs.rename', { from: 'a', to: 'b' }),
      () => call('fs.copy', { from: 'dir', to: 'copy/dir' }),
      () => sh('rm -r dir; ln -s copy/dir dir'),
      () => call('fs.rm', { path: 'copy', recursive: true }),
    ]) {
      states.push(tree());
      await change();
    }
    const [edit] = await owner.call('log.query', { search: 'Edit a' });
    const { files } = await owner.call('undo.changes', { callId: edit.id });
    expect([edit.changes, files]).toMatchObject([1, [{ path: 'a', what: 'changed', undone: false }]]);
    expect(await owner.call('undo.diff', { changeId: files[0].id })).toContain('-one\n+two\n');
    for (const state of states.toReversed()) {
      await undo();
      expect(tree()).toEqual(state);
    }
    await fails(undo(), 'nothing_to_undo');
  });

  test("overwrites the owner's later edit only when told to, and keeps a copy even then", async () => {
    const { sh, undo, undoCall, preview, save, text } = await undoable({ a: 'a', b: 'b' });
    await sh('echo agent | tee a b');
    save({ a: 'mine' });
    await fails(undo(), 'conflict');
    expect(text('b')).toBe('agent\n');
    const { token, steps } = await preview();
    expect(steps).toMatchObject([{ path: 'a', conflict: 'edited' }, { path: 'b' }]);
    expect(await undo({ onConflict: 'keep' })).toMatchObject({ done: 1, left: [{ path: 'a' }] });
    save({ a: 'mine again' });
    await fails(undo({ onConflict: 'overwrite', token }), 'conflict');
    const { callId } = await undo({ onConflict: 'overwrite' });
    expect([text('a'), text('b')]).toEqual(['a', 'b']);
    await undoCall(callId);
    expect(text('a')).toBe('mine again');
  });

  test("takes back all that one agent did since a call, and nobody else's work", async () => {
    const { agent, call, sh, owner, pair, save, text, tree } = await undoable({ shared: '0' });
    await call('fs.write', { path: 'before', content: '' });
    await sh('echo 1 > shared; touch mine');
    const [{ id }] = await owner.call('log.query', {});
    await (await pair('other')).call('shell.exec', { command: 'touch theirs' });
    save({ shared: 'owner', owners: '' });
    await sh('echo 2 >> shared');
    const since = { agentId: agent.id, fromCall: id };
    await fails(owner.call('undo.apply', since), 'conflict');
    await owner.call('undo.apply', { ...since, onConflict: 'keep' });
    expect([Object.keys(tree()), text('shared')]).toEqual([['before', 'owners', 'shared', 'theirs'], 'owner2\n']);
  });

  test('takes back a commit without removing objects, and leaves a repository whole', async () => {
    const { sh, undo, workspace, save } = await undoable({ a: 'a' });
    commitAll(workspace);
    await sh('echo b > b; git add b; git commit -qm agent');
    await undo();
    expect([git(workspace, 'log', '--format=%s'), git(workspace, 'status', '-s')]).toEqual(['Start\n', '']);
    await sh('echo b > b; git add b; git commit -qm agent');
    save({ a: 'owner' });
    git(workspace, 'commit', '-qam', 'owner');
    await undo({ onConflict: 'keep' });
    expect([git(workspace, 'log', '--format=%s'), git(workspace, 'fsck', '--no-dangling')]).toEqual([
      'owner\nagent\nStart\n',
      '',
    ]);
  });

  test.each(['worktree', 'subfolder'])("brings back the history that a %s's command removed", async (kind) => {
    const main = writeFiles(tempFolder(), { 'app/a.txt': 'a' });
    commitAll(main);
    const cwd = kind === 'worktree' ? join(tempFolder(), 'side') : join(main, 'app');
    if (kind === 'worktree') git(main, 'worktree', 'add', '-q', cwd);
    const { sh, owner } = await undoable({}, { cwd, sandbox: undefined });
    const before = snapshot(main);
    expect(await sh(`rm -r ${main}/.git/objects ${main}/.git/refs`)).toMatchObject({ exitCode: 0, sandboxed: true });
    await owner.call('undo.apply', { latestIn: cwd });
    expect([snapshot(main), git(cwd, 'log', '--format=%s')]).toEqual([before, 'Start\n']);
  });

  test('brings back what git clean removed, and touches nothing in the repository', async () => {
    const { sh, undo, tree, workspace, save } = await undoable({ '.gitignore': 'dev.db', a: 'a' });
    commitAll(workspace);
    save({ 'dev.db': 'rows', 'notes/untracked': 'u', a: 'not committed' });
    const before = tree();
    await sh('git clean -xfd; echo agent > a');
    await undo();
    expect(tree()).toEqual(before);
  });

  test('asks before it overwrites what changed during a long command, which the owner may have saved', async () => {
    const { sh, undo, preview, save, text, workspace } = await undoable({ a: 'a' }, { undoLimits: { briefMs: 0 } });
    const running = sh('touch started; until test -e go; do sleep 0.01; done');
    await expect.poll(() => fs.existsSync(join(workspace, 'started'))).toBe(true);
    save({ a: 'mine', go: '' });
    await running;
    await fails(undo(), 'conflict');
    expect((await preview()).steps).toContainEqual(expect.objectContaining({ path: 'a', conflict: 'unsure' }));
    expect(text('a')).toBe('mine');
  });

  test.each([
    ['edits a file', 'echo agent > a', { notes: 'mine' }],
    ['makes a file', 'echo agent > a', { fresh: 'mine' }],
    ['edits a file that the command reads', 'sed s/x/y/ notes; cp notes a', { notes: 'mine' }],
    ['adds to a folder that the command copies into', 'cp a src', { 'src/fresh': 'mine' }],
  ])('asks when the owner %s during a quick command, and about nothing else', async (_, command, saved) => {
    const { sh, undo, preview, save, tree, workspace } = await undoable({ a: 'a', notes: 'old', 'src/b': 'b' });
    const before = tree();
    const running = sh(`${command}; touch started; until rm go; do sleep 0.01; done`);
    await expect.poll(() => fs.existsSync(join(workspace, 'started'))).toBe(true);
    save({ ...saved, go: '' });
    await running;
    await fails(undo(), 'conflict');
    const [path] = Object.keys(saved);
    expect((await preview()).steps.filter(({ conflict }) => conflict)).toMatchObject([{ path, conflict: 'unsure' }]);
    await undo({ onConflict: 'keep' });
    expect(tree()).toEqual({ ...before, [path]: expect.stringContaining('mine') });
  });

  test('a command line of very many long paths is recorded without holding up the host', async () => {
    const { sh, undo, text } = await undoable({ a: 'a' });
    await sh(`echo b > a; exit; ${'cd a;'.repeat(13_000)}`);
    await undo();
    expect(text('a')).toBe('a');
  });

  test("takes back what a program changed, except the files that the owner says are the owner's", async () => {
    const { sh, undo, text } = await undoable({ 'src/a': 'a', 'src/b': 'b', format: 'echo new | tee src/*' });
    await sh('sh format');
    await fails(undo({ onConflict: 'overwrite', except: ['src/c'] }), 'not_found');
    await undo({ onConflict: 'overwrite', except: ['./src/b'] });
    expect([text('src/a'), text('src/b')]).toEqual(['a', 'new\n']);
  });

  test('an excepted file is not listed or asked about, and may be named from the current folder', async () => {
    const { sh, undo, save, text, owner, workspace } = await undoable({ 'src/a': 'a', 'src/b': 'b' });
    await sh('echo new | tee src/a src/b');
    save({ 'src/b': 'mine' });
    const exceptFrom = join(workspace, 'src');
    const preview = (path) => owner.call('undo.preview', { latestIn: workspace, except: [path], exceptFrom });
    await fails(preview('bb'), 'not_found');
    for (const path of ['b', 'src/b', join(exceptFrom, 'b')]) {
      expect(await preview(path)).toMatchObject({ count: 1, conflicts: 0, steps: [{ path: 'src/a' }] });
    }
    expect((await undo({ except: ['b'], exceptFrom })).left).toEqual([{ path: 'src/b', why: 'as you asked' }]);
    expect([text('src/a'), text('src/b')]).toEqual(['a', 'mine']);
  });

  const LATER = 'sh -c "touch up; until test -e go; do sleep 0.01; done; rm go a"';
  const typed = async (call, text) => call('terminal.send', { id: (await call('terminal.open')).id, text });
  test.each([
    ['a job', (call) => call('job.start', { command: LATER })],
    ['a background child', (call) => call('shell.exec', { command: `${LATER} &` })],
    [
      'a daemon',
      (call) => call('shell.exec', { command: `setsid -f ${LATER} >/dev/null 2>&1; until test -e up; do :; done` }),
    ],
    [
      'a daemon outside the sandbox',
      (call) => call('shell.exec', { command: `setsid -f ${LATER} >/dev/null 2>&1` }),
      { mode: 'full-access' },
    ],
    ["a terminal's daemon", (call) => typed(call, `setsid -f ${LATER} >/dev/null 2>&1`)],
    ["a terminal's own program", (call) => call('terminal.open', { command: `echo up; ${LATER}` })],
    ["a terminal's background job", (call) => typed(call, `${LATER} &`)],
  ])('brings back what %s removed after the call had returned', async (_, start, options = {}) => {
    const { call, undo, save, text, workspace } = await undoable({ a: 'a' }, { sandbox: undefined, ...options });
    await start(call);
    save({ go: '' });
    await expect.poll(() => fs.existsSync(join(workspace, 'a')), { timeout: 30_000 }).toBe(false);
    await undo({ onConflict: 'keep' });
    expect(text('a')).toBe('a');
  });

  test('asks before a file tool destroys what has no copy, moves such things back, and never removes them', async () => {
    const files = { 'app/big': 'x'.repeat(2000), 'app/node_modules/p/a': 'a', 'app/small': 's' };
    const { call, sh, undo, tree } = await undoable(files, { undoLimits: { fileBytes: 1000 }, attends: false });
    const refused = { code: -32003 };
    await expect(call('fs.write', { path: 'app/big', content: '' })).rejects.toMatchObject(refused);
    await expect(call('fs.rm', { path: 'app/node_modules', recursive: true })).rejects.toMatchObject(refused);
    const before = tree();
    await call('fs.rename', { from: 'app', to: 'moved' });
    await undo();
    expect(tree()).toEqual(before);
    await sh('cat app/big app/small > joined; rm app/big app/small');
    expect((await undo()).left.map(({ path }) => path)).toEqual(['app/big', 'joined']);
    expect(Object.keys(tree())).toEqual(expect.arrayContaining(['joined', 'app/small']));
  });

  test('brings back files, folders and links whose names are not UTF-8', async () => {
    const { call, sh, undo, workspace } = await undoable();
    const bash = (script) => spawnSync('bash', ['-c', script], { cwd: workspace, encoding: 'latin1' }).stdout;
    const state = () => bash(`find . -printf '%p %m %l\\n' | LC_ALL=C sort; grep -ra . | LC_ALL=C sort`);
    bash(`mkdir -m 750 $'d\\xff'; echo 1 > $'d\\xff/a'; echo 2 > $'caf\\xe9'; ln -s $'caf\\xe9' link`);
    await sh('touch \ufffd');
    bash(`echo 3 > $'caf\\xe8'; echo 4 > $'d\\xff/\\xf4\\x8f\\xba\\x80'`);
    const before = state();
    expect(before).toContain('./d\xff/a');
    await sh(`find . -mindepth 1 -delete; touch $'new\\xfe'`);
    await undo({ onConflict: 'overwrite' });
    expect(state()).toBe(before);
    const { entries } = await call('fs.list', { path: '.' });
    await call('fs.rm', { path: entries.find(({ name }) => name.startsWith('d')).name, recursive: true });
    expect(state()).not.toBe(before);
    await undo();
    expect(state()).toBe(before);
  });

  test('brings back a file that was removed under another spelling of its name', async () => {
    const { call, undo, text } = await undoable({ 'a\ufffd': 'a' });
    await call('fs.rm', { path: 'a\ud800' });
    await undo();
    expect(text('a\ufffd')).toBe('a');
  });

  test('writes nothing through a link that took the place of a folder', async () => {
    const { sh, undo, workspace } = await undoable({ 'dir/sub/a': 'a' });
    const outside = writeFiles(tempFolder(), { 'sub/other': '' });
    await sh('rm dir/sub/a');
    fs.rmSync(join(workspace, 'dir'), { recursive: true });
    fs.symlinkSync(outside, join(workspace, 'dir'));
    expect(await undo({ onConflict: 'overwrite' })).toMatchObject({ done: 0, leftCount: 1 });
    expect(fs.readdirSync(join(outside, 'sub'))).toEqual(['other']);
  });

  test('lasts across a restart, keeps each content once, and forgets what is too old', async () => {
    const content = randomBytes(100_000);
    const first = await undoable({ a: content, b: content });
    await first.sh('rm a');
    await first.sh('rm b');
    await first.host.close();
    const copies = () => fs.readdirSync(join(first.dataFolder, 'undo'));
    expect(copies()).toHaveLength(1);

    const second = await undoable({}, { root: first.root });
    await second.undo();
    expect(fs.readFileSync(join(first.workspace, 'b')).equals(content)).toBe(true);
    await second.sh('rm b');
    await second.host.close();

    const third = await undoable({}, { root: first.root, undoLimits: { maxAgeMs: -1 } });
    await fails(third.undo(), 'nothing_to_undo');
    expect(copies()).toEqual([]);
  });

  test('small files share one copy, and those that are left outlast the others in it', async () => {
    const files = Object.fromEntries([...'abcdef'].map((name) => [name, randomBytes(20_000)]));
    const first = await undoable(files);
    await first.sh('rm a');
    await first.host.close();
    const copies = () => fs.readdirSync(join(first.dataFolder, 'undo'));
    expect(copies()).toHaveLength(1);

    const { sh, undo, tree } = await undoable({}, { root: first.root, undoLimits: { maxAgeMs: -1 } });
    const before = tree();
    await sh('rm b c d e f');
    await undo();
    expect([tree(), copies()]).toEqual([before, []]);
  });

  test.each([
    ['removed', (path) => fs.rmSync(path)],
    ['left empty by a power cut', (path) => fs.truncateSync(path)],
  ])('copies files again when their copies were %s', async (_, damage) => {
    const first = await undoable({ a: randomBytes(20_000), b: randomBytes(20_000), large: randomBytes(100_000) });
    const before = first.tree();
    await first.sh('touch a b large; sleep 0.05');
    await first.host.close();
    const folder = join(first.dataFolder, 'undo');
    for (const name of fs.readdirSync(folder)) damage(join(folder, name));

    const { sh, undo, tree } = await undoable({}, { root: first.root });
    await sh('rm a b large');
    expect([(await undo()).left, tree()]).toEqual([[], before]);
  });

  test("does not hold an agent's own command against its next write", async () => {
    const { call, sh, save } = await undoable({ a: 'a' });
    await call('fs.read', { path: 'a' });
    save({ a: 'owner' });
    await sh('echo more >> a');
    await fails(call('fs.write', { path: 'a', content: '' }), 'conflict');
  });

  test('always restores the tree after random changes', { timeout: 120_000 }, async () => {
    const { call, sh, owner, tree, workspace } = await undoable();
    const path = fc.array(fc.constantFrom('a', 'b', 'c d'), { minLength: 1, maxLength: 3 }).map((p) => p.join('/'));
    const line = fc
      .tuple(fc.nat(8), path, path, fc.nat(99))
      .map(([kind, p, q, n]) =>
        [
          `mkdir -p "$(dirname '${p}')"; echo ${n} > '${p}'`,
          `printf '\\0${n}' >> '${p}'`,
          `rm -rf '${p}'`,
          `mv '${p}' '${q}'`,
          `mkdir -p '${p}'`,
          `ln -s '${q}' '${p}'`,
          `chmod 7${n % 8}${n % 5} '${p}'`,
          `cp -RP '${p}' '${q}'`,
          `rm -rf '${p}'; mkdir -p '${p}'; echo ${n} > '${p}/a'`,
        ].at(kind),
      );
    const script = fc.array(line, { minLength: 1, maxLength: 5 }).map((lines) => lines.join('\n'));
    const change = fc.oneof(
      { weight: 3, arbitrary: script.map((command) => ['shell.exec', { command }]) },
      fc.tuple(fc.constant('fs.write'), fc.record({ path, content: fc.string() })),
      fc.tuple(fc.constant('fs.rm'), fc.record({ path, recursive: fc.constant(true) })),
      fc.tuple(fc.constantFrom('fs.rename', 'fs.copy'), fc.record({ from: path, to: path })),
    );
    const property = fc.property(script, fc.array(change, { maxLength: 4 }), async (byOwner, changes) => {
      await sh('true');
      const [{ id }] = await owner.call('log.query', { limit: 1 });
      spawnSync('bash', ['-c', byOwner], { cwd: workspace });
      const before = tree();
      for (const [method, params] of changes) await call(method, params).catch(() => {});
      const after = tree();
      const { callId, left } = await owner.call('undo.apply', { fromCall: id + 1, onConflict: 'overwrite' });
      expect([tree(), left]).toEqual([before, []]);
      if (callId) await owner.call('undo.apply', { fromCall: callId });
      expect(tree()).toEqual(after);
    });
    await fc.assert(property, { seed: 4, numRuns: 40, endOnFailure: true });
  });
});
