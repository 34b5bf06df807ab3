import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/folders';
import { startPaired, tempFolder } from '../support/host';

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
    const property = fc.asyncProperty(pattern, fc.boolean(), async (parts, ignoreCase) => {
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
