import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { pacedUtf8 } from '../../main/os/pace';
import { writeFiles } from '../support/folders';
import { startPaired, tempFolder } from '../support/host';
import { snapshot } from '../support/tree';

vi.mock('../../main/os/pace', { spy: true });

async function files(files = {}, options = {}) {
  const started = await startPaired({ files, ...options });
  const at = (path) => join(started.workspace, path);
  const { call } = started.agent;
  return {
    ...started,
    at,
    call,
    text: (path) => fs.readFileSync(at(path), 'utf8'),
    bytes: (path) => fs.readFileSync(at(path)),
    edit: (path, oldText, newText, more) => call('fs.edit', { path, edits: [{ oldText, newText }], ...more }),
  };
}

const fails = (call, reason) => expect(call).rejects.toMatchObject({ reason });
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe('the fs methods', () => {
  test("give online-agent's fields", async () => {
    const { call, text } = await files();
    const written = await call('fs.write', { path: 'a/b/c.txt', content: 'héllo' });
    expect(written).toEqual({ path: 'a/b/c.txt', size: 6, mtime: expect.any(Number) });
    expect(await call('fs.read', { path: 'a/b/c.txt' })).toEqual({ ...written, content: 'héllo' });
    expect((await call('fs.read', { path: 'a/b/c.txt', encoding: 'HEX' })).content).toBe('68c3a96c6c6f');
    expect((await call('fs.list', { path: 'a/b' })).entries).toEqual([{ ...written, name: 'c.txt', type: 'file' }]);
    expect(await call('fs.stat', { path: 'a' })).toMatchObject({ isDir: true, isFile: false, isSymlink: false });
    expect(await call('fs.mkdir', { path: 'x/y' })).toEqual({ path: 'x/y', created: true });
    expect(await call('fs.copy', { from: 'a', to: 'x/y/z' })).toEqual({ from: 'a', to: 'x/y/z', copied: true });
    expect(await call('fs.rename', { from: 'x/y/z/b/c.txt', to: '..notes.txt' })).toMatchObject({ renamed: true });
    expect(text('..notes.txt')).toBe('héllo');
    await fails(call('fs.rm', { path: 'x' }), 'not_empty');
    expect(await call('fs.rm', { path: 'x', recursive: true })).toEqual({ path: 'x', removed: true });
    const tree = async (maxDepth) => (await call('fs.tree', { maxDepth })).entries.map(({ path }) => path);
    expect(await tree()).toEqual(['..notes.txt', 'a', 'a/b', 'a/b/c.txt']);
    expect(await tree(0)).toEqual(['..notes.txt', 'a']);
  });

  test('name the cause of a failure, and leave nothing behind', async () => {
    const { call, at } = await files({ 'dir/a': 'a' });
    execFileSync('mkfifo', [at('pipe')]);
    await fails(call('fs.read', { path: 'none' }), 'not_found');
    await fails(call('fs.read', { path: 'dir' }), 'is_directory');
    await fails(call('fs.read', { path: 'pipe' }), 'not_a_file');
    await fails(call('fs.write', { path: 'pipe', content: '' }), 'not_a_file');
    await fails(call('fs.copy', { from: 'pipe', to: 'copy' }), 'not_a_file');
    await fails(call('fs.write', { path: 'dir/a/b', content: '' }), 'not_directory');
    await fails(call('fs.write', { path: 'b', content: 'no!', encoding: 'base64' }), 'invalid_params');
    await fails(call('fs.mkdir', { path: 'p/q', recursive: false }), 'not_found');
    await fails(call('fs.copy', { from: 'dir', to: 'dir/in/side' }), 'inside_itself');
    await fails(call('fs.rename', { from: 'dir/a', to: 'dir' }), 'already_exists');
    await fails(call('fs.rm', { path: '.', recursive: true }), 'workspace_root');
    expect(fs.readdirSync(at('.'), { recursive: true }).sort()).toEqual(['dir', 'dir/a', 'pipe']);
  });

  test('reach nothing through an outward link or ~, and take both spellings of the workspace', async () => {
    const { call, at, root, workspace } = await files({ a: 'a' });
    const outside = writeFiles(tempFolder(), { private: 'p' });
    fs.symlinkSync(outside, at('out'));
    fs.symlinkSync(join(outside, 'new'), at('dangling'));
    fs.symlinkSync(workspace, join(root, 'alias'));
    expect((await call('fs.read', { path: join(root, 'alias/a') })).content).toBe('a');
    await fails(call('fs.read', { path: 'out/private' }), 'outside_workspace');
    await fails(call('fs.copy', { from: 'a', to: 'dangling' }), 'outside_workspace');
    for (const path of ['out/x/y', 'dangling', '~/x.txt', '../x']) {
      await fails(call('fs.write', { path, content: '' }), 'outside_workspace');
    }
    await call('fs.rm', { path: 'out', recursive: true });
    expect(fs.readdirSync(outside)).toEqual(['private']);
    expect(fs.readdirSync(workspace)).toEqual(['a', 'dangling']);
  });

  test('find the one name that looks alike, and report it as stored', async () => {
    const stored = 'cafe\u0301 1\u202FPM.txt';
    const { call } = await files({ [stored]: 'x', 'a\u00A0b': '', 'a\u202Fb': '' });
    expect(await call('fs.read', { path: 'café 1 PM.txt' })).toMatchObject({ path: stored, content: 'x' });
    await fails(call('fs.read', { path: 'a b' }), 'ambiguous_name');
  });

  test('judge a folder by what is in it, and by where that would land', async () => {
    const tree = { 'app/.env': '', 'repo/.git/config': '', 'plain/tasks.json': '', 'node_modules/p/.idea/x': '' };
    const { call } = await files(tree, { attends: false });
    const asks = (method, params) => expect(call(method, params)).rejects.toMatchObject({ code: -32003 });
    await asks('fs.copy', { from: 'app', to: 'b' });
    await asks('fs.rename', { from: 'app', to: 'b' });
    await asks('fs.copy', { from: 'repo', to: 'b' });
    await asks('fs.rm', { path: 'repo', recursive: true });
    await asks('fs.rename', { from: 'plain', to: '.vscode' });
    expect(await call('fs.rename', { from: 'plain', to: 'b' })).toMatchObject({ renamed: true });
  });
});

describe('fs.read', () => {
  test('gives ranges of a file too large to read whole', async () => {
    const { call } = await files({ log: `first\n${'é'.repeat(2_500_000)}\nFINAL\n` });
    const read = (range) => call('fs.read', { path: 'log', ...range });
    await fails(read(), 'too_large');
    expect(await read({ limit: 1 })).toMatchObject({ content: 'first\n', truncated: false, nextByteOffset: 6 });
    expect((await read({ offset: 2 })).content).toBe('FINAL\n');
    const tail = await read({ offset: -2 });
    expect([tail.truncated, tail.content.slice(0, 1), tail.content.slice(-8)]).toEqual([true, 'é', 'é\nFINAL\n']);
    const head = await read({ offset: 0 });
    const rest = await read({ byteOffset: head.nextByteOffset });
    expect([head.truncated, rest.truncated, head.content.length + rest.content.length]).toEqual([
      true,
      false,
      2_500_013,
    ]);
  });
});

describe('fs.write and fs.edit', () => {
  test('keep the mode and write through a link', async () => {
    const { call, at, edit, text } = await files({ 'run.sh': 'a' });
    fs.chmodSync(at('run.sh'), 0o775);
    fs.symlinkSync('run.sh', at('link'));
    await call('fs.write', { path: 'link', content: 'b' });
    await edit('link', 'b', 'c');
    expect(text('run.sh')).toBe('c');
    expect(await call('fs.stat', { path: 'link' })).toMatchObject({ mode: 0o100775, isSymlink: true, isFile: true });
  });

  test("never overwrite the owner's newer text", async () => {
    const { call, at, edit, text } = await files({ a: 'one two' });
    await call('fs.read', { path: 'a' });
    fs.writeFileSync(at('a'), 'one TWO');
    await fails(call('fs.write', { path: 'a', content: 'mine' }), 'conflict');
    await edit('a', 'one', '1');
    await fails(call('fs.write', { path: 'a', content: 'mine' }), 'conflict');
    expect((await call('fs.read', { path: 'a' })).content).toBe('1 TWO');
    fs.writeFileSync(at('a'), '1 TWO');
    await call('fs.write', { path: 'a', content: 'mine' });
    expect(text('a')).toBe('mine');
  });

  test('tell a large file that was saved unchanged from one that differs in its last byte', async () => {
    const old = 'x'.repeat(5_000_000);
    const { call, at, text } = await files();
    await call('fs.write', { path: 'a', content: old });
    fs.writeFileSync(at('a'), `${old.slice(1)}y`);
    await fails(call('fs.write', { path: 'a', content: 'mine' }), 'conflict');
    fs.writeFileSync(at('a'), old);
    await call('fs.write', { path: 'a', content: 'mine' });
    expect(text('a')).toBe('mine');
  });

  test.each([
    ['saves', { a: 'one' }, (path) => fs.writeFileSync(path, 'just saved'), 'conflict'],
    ['makes', {}, (path) => fs.writeFileSync(path, 'just made'), 'conflict'],
    ['closes', { a: 'one' }, (path) => fs.chmodSync(path, 0o600), 'conflict'],
    ['deletes', { a: 'one' }, (path) => fs.rmSync(path), 'not_found'],
  ])('leave alone, and out of undo, a file that the owner %s while they are under way', async (_, had, act, reason) => {
    const { call, at, owner, workspace } = await files(had);
    let left;
    pacedUtf8.mockImplementationOnce(async (content) => {
      act(at('a'));
      left = snapshot(workspace);
      return Buffer.from(content);
    });
    await fails(call('fs.write', { path: 'a', content: 'mine' }), reason);
    expect(snapshot(workspace)).toEqual(left);
    expect(await owner.call('log.query', {})).toMatchObject([{ method: 'fs.write', changes: 0 }]);
  });

  test('that wait their turn are not credited with what the owner saves meanwhile', async () => {
    const { call, at, text, owner } = await files({ a: 'one' });
    await call('fs.read', { path: 'a' });
    const held = Promise.withResolvers();
    pacedUtf8.mockImplementationOnce(() => held.promise);
    const writes = [...'xyz'].map((content) => fails(call('fs.write', { path: 'a', content }), 'conflict'));
    await vi.waitFor(async () => expect(await owner.call('log.query', {})).toHaveLength(4));
    fs.writeFileSync(at('a'), 'just saved');
    held.resolve(Buffer.from('x'));
    await Promise.all(writes);
    expect(text('a')).toBe('just saved');
    expect((await owner.call('log.query', {})).map(({ changes }) => changes)).toEqual([0, 0, 0, 0]);
  });

  test('that fail still have the folders that they made on record', async () => {
    const { call, owner } = await files();
    await fails(call('fs.write', { path: `new/inner/${'x'.repeat(300)}`, content: '' }), 'name_too_long');
    expect(await owner.call('log.query', {})).toMatchObject([{ changes: 2 }]);
  });

  test('follow the line endings of the file', async () => {
    const { edit, text } = await files({ mixed: 'a\r\nb\nc\nd\n', crlf: 'a\r\nb\r\nc\r\n' });
    await edit('mixed', 'c\nd', 'x\ny\nz');
    const { diff } = await edit('crlf', 'a\nb', 'x\ny\nz');
    expect([text('mixed'), text('crlf')]).toEqual(['a\r\nb\nx\ny\nz\n', 'x\r\ny\r\nz\r\nc\r\n']);
    expect(diff).toBe('--- a/crlf\n+++ b/crlf\n@@ -1,3 +1,4 @@\n-a\r\n-b\r\n+x\r\n+y\r\n+z\r\n c\r\n');
  });

  test('keep the encoding, and never write undecodable text back changed', async () => {
    const { call, edit, bytes } = await files({ old: Buffer.from('caf\xE9\nv=1\n', 'latin1'), wide: utf16('é\nv=1') });
    await edit('old', 'v=1', 'v=2');
    const { content, lossy } = await call('fs.read', { path: 'old' });
    expect(lossy).toBe(true);
    await fails(call('fs.write', { path: 'old', content }), 'undecodable');
    await fails(edit('old', 'v', 'ü'), 'undecodable');
    await edit('old', 'v', 'ü', { encoding: 'latin1' });
    expect(bytes('old').toString('latin1')).toBe('café\nü=2\n');

    await edit('wide', 'v=1', 'v=测');
    expect(await call('fs.read', { path: 'wide' })).toMatchObject({ content: 'é\nv=测', bom: 'utf16le' });
    await call('fs.write', { path: 'wide', content: 'new' });
    expect(bytes('wide')).toEqual(utf16('new'));
  });

  test('apply all edits or none, and lose none that run at once', async () => {
    const { call, edit, text } = await files({ a: 'x x y', big: `a b ${'.'.repeat(1_100_000)}` });
    const edits = [
      { oldText: 'y', newText: '$&' },
      { oldText: 'x', newText: 'z' },
    ];
    await fails(call('fs.edit', { path: 'a', edits }), 'ambiguous_match');
    await fails(edit('a', 'q', ''), 'no_match');
    edits[1].replaceAll = true;
    expect((await call('fs.edit', { path: 'a', edits })).replacements).toBe(3);
    await Promise.all([edit('big', 'a', 'A'), edit('big', 'b', 'B')]);
    expect([text('a'), text('big').slice(0, 3)]).toEqual(['z z $&', 'A B']);
  });

  test('show the owner a diff when they ask', async () => {
    const { call, owner, text } = await files({ '.envrc': 'a\n' });
    const writing = call('fs.write', { path: '.envrc', content: 'b\n' });
    expect((await owner.answer('once')).diff).toContain('-a\n+b\n');
    await writing;
    expect(text('.envrc')).toBe('b\n');
  });
});

test('the spelling of a name that is not UTF-8 leads no program out of the workspace', async () => {
  const outside = writeFiles(tempFolder(), { private: 'outside' });
  const { agent, workspace } = await startPaired({ sandbox: false, attends: false });
  const script = `mkdir $'\\xe9'; ln -s $'\\xe9' link; ln -s ${outside}/private $'\\xff'é`;
  execFileSync('bash', ['-c', script], { cwd: workspace });
  const spelling = '\u{10fee9}';
  fs.symlinkSync(outside, join(workspace, spelling));
  for (const [method, params] of [
    ['shell.exec', { command: 'cat *é' }],
    ['shell.exec', { command: `cat ${spelling}/private` }],
    ['shell.exec', { command: 'cat private', cwd: spelling }],
    ['shell.exec', { command: 'cat private', cwd: 'link' }],
    ['search.grep', { pattern: 'outside', path: spelling }],
  ]) {
    await expect(agent.call(method, params), JSON.stringify(params)).rejects.toMatchObject({ code: -32003 });
  }
});
