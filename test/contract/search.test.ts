import fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { startConversation } from '../support/conversation';
import { git, writeFiles } from '../support/folders';
import { startPaired, tempFolder } from '../support/host';
import { overHttp } from '../support/mcp';

async function search(files, options) {
  const started = await startPaired({ files, ...options });
  const { call } = started.agent;
  return {
    ...started,
    call,
    grep: (pattern, more) => call('search.grep', { pattern, ...more }),
    find: async (pattern, more) => (await call('search.find', { pattern, ...more })).files.map(({ path }) => path),
  };
}

const KEY = 'k3y9f8a7d6s5a4q3w2e1';

describe('search.files', () => {
  test('matches names and paths, and is never out of date', async () => {
    const files = {
      'src/A.TS': '',
      'src/x/[id].tsx': '',
      'node_modules/p/b.ts': '',
      '.git/c.ts': '',
      'cafe\u0301': '',
    };
    const { find, workspace } = await search(files);
    expect(await find('*.ts')).toEqual(['src/A.TS']);
    expect(await find('[id].tsx')).toEqual(['src/x/[id].tsx']);
    expect(await find('src/**/*.{ts,tsx}')).toEqual(['src/A.TS', 'src/x/[id].tsx']);
    expect(await find('café')).toEqual(['cafe\u0301']);
    expect(await find('*', { path: 'src', maxDepth: 0 })).toEqual(['src/A.TS', 'src/x']);
    expect(await find('?.ts', { path: 'node_modules' })).toEqual(['node_modules/p/b.ts']);
    fs.renameSync(join(workspace, 'src'), join(workspace, 'lib'));
    writeFiles(workspace, { 'lib/0.ts': '', ['a'.repeat(200)]: '' });
    expect(await find('*.ts')).toEqual(['lib/0.ts', 'lib/A.TS']);
    expect(await find(`${'*a'.repeat(40)}*b`)).toEqual([]);
  });
});

describe('search.grep', () => {
  test('searches ignored, hidden, large and UTF-16 files, and says what it left out', async () => {
    const { grep, workspace } = await search({
      '.gitignore': 'dist\n',
      'dist/a': 'x\r\nneedle\r\n',
      'odd\nname:1': 'needle',
      big: `${'filler\n'.repeat(400_000)}${'needle'.padEnd(9000, '.')}\n`,
      wide: Buffer.from('\uFEFFneedle\n', 'utf16le'),
      blob: '\0needle',
      'node_modules/a': 'needle',
      'app/.env': 'needle',
      id_rsa: 'other',
    });
    fs.symlinkSync(writeFiles(tempFolder(), { a: 'needle' }), join(workspace, 'out'));
    expect(await grep('^needle')).toEqual({
      pattern: '^needle',
      count: 4,
      matches: [
        { path: 'big', line: 400_001, text: 'needle'.padEnd(500, '.') },
        { path: 'dist/a', line: 2, text: 'needle' },
        { path: 'odd\nname:1', line: 1, text: 'needle' },
        { path: 'wide', line: 1, text: 'needle' },
      ],
      truncated: false,
      withheld: ['app/.env', 'id_rsa'],
      binary: ['blob'],
      unreadable: [],
    });
    expect(await grep('filler', { maxResults: 5 })).toMatchObject({ count: 5, truncated: true });
    expect(await grep('NEEDLE$', { path: 'dist/a', ignoreCase: true })).toMatchObject({
      matches: [{ path: 'dist/a' }],
    });
    expect(await grep('needle', { glob: 'w*' })).toMatchObject({ count: 1, binary: [] });
    expect(await grep('needle', { path: 'app/.env' })).toMatchObject({ count: 0, withheld: ['app/.env'] });
    expect(await grep('x\\r$')).toMatchObject({ matches: [{ path: 'dist/a', line: 1 }] });
    await expect(grep('(')).rejects.toMatchObject({ code: -32602 });
  });

  test('stays out of a data folder inside the workspace', async () => {
    const cwd = writeFiles(tempFolder(), { a: 'needle', 'my [data]/private': 'needle' });
    const { grep, find } = await search({}, { cwd, dataFolder: join(cwd, 'my [data]') });
    expect((await grep('needle')).matches).toEqual([{ path: 'a', line: 1, text: 'needle' }]);
    expect(await find('*')).toEqual(['a', 'my [data]']);
  });

  test('finds the lines that JavaScript would', async () => {
    const lines = ['', 'a', 'ab ab', 'A-b{2}', 'é1 ٣', 'a/b\\', 'x\ty', '[a]&&b', 'aab<', 'k_s'];
    const { grep } = await search({ a: `${lines.join('\n')}\n` });
    const atoms = String.raw`a b é . \d \w \W \s \S \D \b [^a] [a-c&&] [\w-] [^] [] [[] \/ \< { \u0061 (a|b) (?<n>a)?\k<n> (?=a) (?!b) (?<=a) (?<!\w) ^ $ | * + ? {2} *?`;
    const pattern = fc.array(fc.constantFrom(...atoms.split(' ')), { minLength: 1, maxLength: 4 });
    const property = fc.property(pattern, fc.boolean(), async (parts, ignoreCase) => {
      const source = parts.join('');
      let expected;
      try {
        const regex = new RegExp(source, ignoreCase ? 'i' : '');
        expected = lines.filter((line) => regex.test(line));
      } catch {
        await expect(grep(source)).rejects.toMatchObject({ code: -32602 });
        return;
      }
      expect((await grep(source, { ignoreCase })).matches.map(({ text }) => text)).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 160 });
  });
});

describe('what git ignores', () => {
  const skipIgnored = true;
  const needles = (...paths) => Object.fromEntries(paths.map((path) => [path, 'needle']));
  const PROJECT = { '.gitignore': '\uFEFFdist/\r\n*.log\r\n', ...needles('src/a.js', 'dist/a.js', 'src/a.log') };

  /** The files that each of the two searches gives, which must be the same. */
  async function seen({ find, grep }, more) {
    const names = await find('a*', { skipIgnored, includeDirs: false, ...more });
    const { matches } = await grep('needle', { skipIgnored, ...more });
    expect(matches.map(({ path }) => path)).toEqual(names.toSorted());
    return names.toSorted();
  }

  test('is left out on request and named, by the rules as they are at that moment', async () => {
    const host = await search(PROJECT);
    expect(await host.find('a.*')).toHaveLength(3);
    expect(await seen(host)).toEqual(['src/a.js']);
    expect((await host.grep('needle', { skipIgnored })).ignored).toEqual(['dist/', 'src/a.log']);
    expect(await seen(host, { path: 'src' })).toEqual(['src/a.js']);
    expect(await seen(host, { path: 'dist' })).toEqual(['dist/a.js']);
    expect((await host.grep('needle', { skipIgnored, path: 'src/a.log' })).count).toBe(1);
    writeFiles(host.workspace, { '.gitignore': '*.log', 'src/.gitignore': '!a.log\na.js' });
    expect(await seen(host)).toEqual(['dist/a.js', 'src/a.log']);
    fs.symlinkSync(join(writeFiles(tempFolder(), { rules: '*' }), 'rules'), join(host.workspace, 'dist/.gitignore'));
    expect(await seen(host)).toEqual(['dist/a.js', 'src/a.log']);
  });

  test('follows folders, rules and repositories that come and go between searches', async () => {
    const host = await search({ ...PROJECT, 'src/.gitignore': '' });
    const at = (path) => join(host.workspace, path);
    const ignored = async () => (await host.grep('needle', { skipIgnored })).ignored;
    expect([await ignored(), await ignored()]).toEqual(Array(2).fill(['dist/', 'src/a.log']));
    writeFiles(host.workspace, needles('src/dist/a.js'));
    expect(await ignored()).toEqual(['dist/', 'src/dist/', 'src/a.log']);
    // No watcher reports this write.
    const link = join(tempFolder(), 'rules');
    fs.linkSync(at('src/.gitignore'), link);
    fs.writeFileSync(link, '!dist/');
    expect(await seen(host)).toEqual(['src/a.js', 'src/dist/a.js']);
    writeFiles(host.workspace, { 'src/.git': 'gitdir: elsewhere' });
    expect(await seen(host)).toEqual(['src/a.js', 'src/a.log', 'src/dist/a.js']);
    for (const path of ['src/.git', 'src/.gitignore', 'dist']) fs.rmSync(at(path), { recursive: true });
    expect(await ignored()).toEqual(['src/dist/', 'src/a.log']);
  });

  test('follows the repository around a workspace, unless that ignores the workspace itself', async () => {
    const top = writeFiles(tempFolder(), { ...PROJECT, ...needles('src/a.tmp', 'dist/a.log') });
    git(top, 'init', '-q');
    writeFiles(top, { '.git/info/exclude': '*.tmp' });
    expect(await seen(await search({}, { cwd: join(top, 'src') }))).toEqual(['a.js']);
    expect(await seen(await search({}, { cwd: join(top, 'dist') }))).toEqual(['a.js', 'a.log']);
  });

  test('never includes what git tracks at that moment', async () => {
    const top = writeFiles(tempFolder(), {
      ...PROJECT,
      ...needles('src/dist/x/a.js', 'src/dist/x/a.map', 'src/dist/a.js'),
    });
    git(top, 'init', '-q');
    const hosts = await Promise.all([top, join(top, 'src')].map((cwd) => search({}, { cwd })));
    const both = () => Promise.all(hosts.map((host) => seen(host)));
    expect(await both()).toEqual([['src/a.js'], ['a.js']]);
    git(top, 'add', '-f', 'src/a.log', 'src/dist/x/a.js');
    const kept = ['a.js', 'a.log', 'dist/x/a.js'];
    expect(await both()).toEqual([kept.map((path) => `src/${path}`), kept]);
    expect(await seen(hosts[0], { path: 'src/dist/x' })).toEqual(['src/dist/x/a.js', 'src/dist/x/a.map']);
  });

  test('stays out where there are more ignored folders than a command line holds', async () => {
    const caches = Array.from({ length: 150 }, (_, index) => `${`${index}`.padEnd(200, '-')}/dist/a.js`);
    expect(await seen(await search({ ...PROJECT, ...needles(...caches) }))).toEqual(['src/a.js']);
  });

  test('is what git itself leaves out', async () => {
    const host = await search(needles('a.js', 'a.log', 'x/a.js', 'x/a.log', 'x/y/a.js', 'y/a b', 'y/[z]/a.js'));
    git(host.workspace, 'init', '-q');
    const rule = fc.constantFrom(...'*.log /a.js a.js y y/ /y x/* **/y/*.js a?b [xy] x/** !a.log !*.js #x'.split(' '));
    const rules = fc.array(rule, { maxLength: 3 }).map((lines) => lines.join('\n'));
    git(host.workspace, 'add', 'x/y/a.js');
    const property = fc.property(rules, rules, async (outer, inner) => {
      writeFiles(host.workspace, { '.gitignore': outer, 'x/.gitignore': inner });
      const kept = git(host.workspace, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
      expect(await seen(host)).toEqual(kept.filter((path) => path && !path.endsWith('.gitignore')).sort());
    });
    await fc.assert(property, { numRuns: 60 });
  });

  test('is left out for models unless they ask', async () => {
    const calls = [false, true].flatMap((includeIgnored) => [
      ['glob', { pattern: '*.js', includeIgnored: includeIgnored || undefined }],
      ['grep', { pattern: 'needle', include: '*.js', includeIgnored: includeIgnored || undefined }],
    ]);
    const host = await startConversation([{ calls }, { text: 'Done.' }], { files: PROJECT });
    await host.turn('Look.');
    expect(host.model.requests[1].body.messages.slice(-4).map(({ content }) => content)).toEqual([
      expect.stringMatching(/^src\/a.js\n.*\[ignored: \["dist\/"\]\]$/s),
      expect.stringMatching(/^src\/a.js:1:needle\n.*\[ignored: \["dist\/"\]\]$/s),
      expect.stringMatching(/^dist\/a.js\nsrc\/a.js\n/),
      expect.stringMatching(/^dist\/a.js:1:needle\nsrc/),
    ]);
    const client = await overHttp(host);
    const found = async (more) => (await client.run('search_files', { pattern: '*.js', ...more })).content[0].text;
    expect([await found(), await found({ skipIgnored: false })]).toEqual([
      expect.stringMatching(/^src/),
      expect.stringMatching(/^dist/),
    ]);
  });
});

describe("a value in the workspace's .env files", () => {
  test('is masked on every route, and the mask is never written back', async () => {
    const files = { '.env': `\uFEFFSTRIPE="${KEY}"\r\nHOST=example.com\r\n`, 'a.js': `use('${KEY}', 'example.com')` };
    const { call, grep, workspace } = await search(files, { shell: true });
    const masked = "use('[secret:STRIPE]', 'example.com')";
    expect((await call('fs.read', { path: 'a.js' })).content).toBe(masked);
    expect((await grep('use')).matches[0].text).toBe(masked);
    const refused = { reason: 'masked_secret' };
    await expect(call('fs.write', { path: 'a.js', content: masked })).rejects.toMatchObject(refused);

    writeFiles(workspace, { 'new/deep/.env.local': 'DB_PASSWORD=hunter2-later', b: 'hunter2-later' });
    expect((await call('shell.exec', { command: 'cat b' })).stdout).toBe('[secret:DB_PASSWORD]');
    const command = 'echo TOKEN=made-$((6*7))-here > made.env; cat made.env';
    expect((await call('shell.exec', { command })).stdout).toBe('TOKEN=[secret:TOKEN]\n');
  });
});
