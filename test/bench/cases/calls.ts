// The calls that peers have too. Each case gives its entrants, the right answer, and its targets.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { COMMON, RARE } from '../fixture';

/** Gangway's speed must be at least `times` that of the fastest of `over`. Below 1, it may be that much slower. */
export const target = (times, over = ['oa', 'dc', 'sf', 'tmux'], sides = ['ws', 'app']) => ({ times, over, sides });
export const OVER_MCP = target(2, ['dc', 'sf'], ['stdio', 'http']);

const sorted = (list) => [...new Set(list)].sort();
const names = (text, pattern) => sorted(text.match(pattern) ?? []);
const each = (sides, keys, make) => Object.fromEntries(keys.map((key) => [key, sides[key] && make(sides[key])]));
export const overRpc = (sides, make) => each(sides, ['ws', 'app', 'oa', 'wsFloor', 'appFloor'], make);
export const overMcp = (sides, make) => each(sides, ['stdio', 'http', 'stdioFloor', 'httpFloor'], make);
export const withoutFloors = (sides) =>
  Object.fromEntries(Object.entries(sides).filter(([key]) => !key.endsWith('Floor')));
const rpc = (sides, method, params, read) => overRpc(sides, ({ call }) => ({ run: () => call(method, params), read }));

/** A model is shown the start and end of a long result. The rest is fetched here only to check it. */
async function whole(tool, text) {
  const id = /result_page \{"id":"(\w+)"/.exec(text)?.[1];
  let all = '';
  for (let offset = 0; id && offset >= 0;) {
    const page = await tool('result_page', { id, offset, maxChars: 39_000 });
    all += page.slice(0, page.lastIndexOf('\n'));
    offset = Number(/"offset":(\d+)\}\]$/.exec(page)?.[1] ?? -1);
  }
  return id ? all : text;
}

const mcp = (sides, name, args, read) =>
  overMcp(sides, ({ tool }) => ({ run: () => tool(name, args), read: async (text) => read(await whole(tool, text)) }));

async function commanderSearch({ tool }, args) {
  const started = await tool('start_search', { contextLines: 0, ignoreCase: false, ...args });
  const [, sessionId] = /session: (\S+)/.exec(started);
  for (;;) {
    const page = await tool('get_more_search_results', { sessionId, length: 1000 });
    if (page.includes('COMPLETED')) return page;
    // Its limit is for each file, so the search has to be stopped.
    if (page.split('📄').length > args.maxResults) return tool('stop_search', { sessionId }).then(() => page);
  }
}

function reading(sides, theirs, path) {
  const text = readFileSync(join(theirs, path), 'utf8');
  const inPages = async (tool) => {
    let all = '';
    for (let byteOffset = 0; byteOffset >= 0;) {
      const page = await tool('fs_read', {
        path,
        maxChars: 39_000,
        encoding: text.length > 39_000 ? 'utf8' : undefined,
        byteOffset,
      });
      byteOffset = Number(/byteOffset: (\d+)\]$/.exec(page.slice(-40))?.[1] ?? -1);
      all += byteOffset < 0 ? page : page.slice(0, page.lastIndexOf('\n'));
    }
    return all;
  };
  return {
    expected: text.trim(),
    entrants: {
      ...rpc(sides, 'fs.read', { path }, ({ content }) => content.trim()),
      ...overMcp(sides, ({ tool }) => ({ run: () => inPages(tool), read: (all) => all.trim() })),
      dc: {
        run: () => sides.dc.tool('read_file', { path: join(theirs, path), length: 1e6 }),
        read: (all) => all.replace(/^\[Reading.*\n/, '').trim(),
      },
      sf: { run: () => sides.sf.tool('read_text_file', { path: join(theirs, path) }), read: (all) => all.trim() },
    },
  };
}

function manyAtOnce({ entrants, expected }) {
  const lanes = ({ run, read }) => ({
    run: () =>
      Promise.all(
        Array.from({ length: 32 }, async () => {
          for (let call = 0; call < 9; call++) await run();
          return run();
        }),
      ),
    read: (results) => read(results[31]),
  });
  return { expected, entrants: each(entrants, Object.keys(entrants), lanes) };
}

function overwriting(sides, { ours, theirs }) {
  const filler = readFileSync(join(theirs, 'data/4k.txt'), 'utf8').slice(10);
  let count = 0;
  // A file each, since Gangway will not let one agent overwrite what another has just written.
  const entrant = (folder, write) => {
    const path = join(folder, `data/scratch${++count}.txt`);
    let content;
    return {
      run: () => write({ path, content: (content = String(++count).padStart(10) + filler) }),
      read: () => readFileSync(path, 'utf8') === content,
    };
  };
  return {
    expected: true,
    entrants: {
      ...overRpc(sides, ({ call, cwd }) => entrant(cwd, (params) => call('fs.write', params))),
      ...overMcp(sides, ({ tool, cwd = ours }) => entrant(cwd, (params) => tool('fs_write', params))),
      dc: entrant(theirs, (params) => sides.dc.tool('write_file', { ...params, mode: 'rewrite' })),
      sf: entrant(theirs, (params) => sides.sf.tool('write_file', params)),
    },
  };
}

function running(sides, command, expected, theirs) {
  const read = (text) => text.includes(expected);
  return {
    expected: true,
    entrants: {
      ...rpc(sides, 'shell.exec', { command }, ({ stdout }) => stdout === expected),
      ...mcp(sides, 'shell_exec', { command }, read),
      dc: {
        run: () =>
          sides.dc.tool('start_process', { command: command.replace('data/', `${theirs}/data/`), timeout_ms: 10_000 }),
        read,
      },
    },
  };
}

export function callCases(sides, folders) {
  const { theirs } = folders;
  const { dc, sf } = sides;
  const noFloors = withoutFloors(sides);
  const src = join(theirs, 'src');
  const files = readdirSync(src, { recursive: true }).filter((path) => path.endsWith('.ts'));
  const widgets = sorted(files.filter((path) => basename(path).startsWith('widget')));
  const paths = (list) => sorted(list.map(({ path }) => path.replace('src/', '')));
  const widgetsIn = (text) => names(text, /area\d+\/part\d+\/widget7\.ts/g);
  const countFiles = (text) => text.match(/\d\.ts\b/g).length;
  const hits = (text) => text.split('\n').filter((line) => /\.ts:\d+/.test(line) && line.includes(COMMON)).length;
  const notes = (text) => names(text, /note\d+\.txt/g);
  const bareRipgrep = (cwd) => ({
    run: () => promisify(execFile)(rgPath, ['--no-ignore', '--hidden', '-n', RARE, '.'], { cwd }),
    read: ({ stdout }) => widgetsIn(stdout),
  });
  const large = reading(sides, theirs, 'data/1m.txt');
  const output = readFileSync(join(theirs, 'data/3m.txt'), 'utf8');
  const flood = running(sides, 'cat data/3m.txt', output, theirs);
  // Desktop Commander answers when output first looks like a prompt, and the rest has to be asked for.
  delete flood.entrants.dc;

  return [
    {
      name: '`ping`',
      targets: [target(1 / 1.25, ['floor'])],
      expected: undefined,
      entrants: {
        ...rpc(sides, 'ping', {}, () => {}),
        floor: { run: () => sides.echo.call('ping') },
      },
    },
    { name: 'Read 4 KiB', targets: [target(2), OVER_MCP], ...reading(sides, theirs, 'data/4k.txt') },
    {
      name: 'Read 4 KiB 320 times, 32 in flight',
      targets: [target(2), OVER_MCP],
      ...manyAtOnce(reading(sides, theirs, 'data/4k.txt')),
    },
    { name: 'Read 1 MiB', targets: [target(1), OVER_MCP], ...large },
    {
      name: 'Read 1 MiB in a binary frame',
      targets: [target(4)],
      expected: large.expected,
      entrants: {
        ws: { ...large.entrants.ws, run: () => sides.binary.call('fs.read', { path: 'data/1m.txt' }) },
        wsFloor: { ...large.entrants.ws, run: () => sides.wsFloor.call('frame', { path: 'data/1m.txt' }) },
        oa: large.entrants.oa,
        sf: large.entrants.sf,
      },
    },
    { name: 'Overwrite 4 KiB', targets: [target(1), OVER_MCP], ...overwriting(sides, folders) },
    {
      name: 'List a folder with sizes',
      targets: [target(4), OVER_MCP],
      expected: sorted(readdirSync(join(theirs, 'flat'))),
      entrants: {
        ...rpc(sides, 'fs.list', { path: 'flat' }, ({ entries }) => sorted(entries.map(({ name }) => name))),
        ...mcp(sides, 'fs_list', { path: 'flat' }, notes),
        sf: { run: () => sf.tool('list_directory_with_sizes', { path: join(theirs, 'flat') }), read: notes },
      },
    },
    {
      name: 'Whole tree',
      targets: [target(2), OVER_MCP],
      expected: files.length,
      entrants: {
        ...rpc(
          noFloors,
          'fs.tree',
          { path: 'src', maxDepth: 9 },
          ({ entries }) => entries.filter(({ type }) => type === 'file').length,
        ),
        ...mcp(noFloors, 'fs_tree', { path: 'src', maxDepth: 9 }, countFiles),
        dc: { run: () => dc.tool('list_directory', { path: src, depth: 9 }), read: countFiles },
        sf: { run: () => sf.tool('directory_tree', { path: src }), read: countFiles },
      },
    },
    {
      name: 'Find files by name',
      targets: [target(2), target(4, ['oa']), OVER_MCP],
      expected: widgets,
      entrants: {
        ...rpc(noFloors, 'search.files', { path: 'src', pattern: 'widget*' }, (found) => paths(found.files)),
        ...mcp(noFloors, 'search_files', { path: 'src', pattern: 'widget*' }, widgetsIn),
        dc: {
          run: () =>
            commanderSearch(dc, { path: src, pattern: 'widget*', searchType: 'files', earlyTermination: false }),
          read: widgetsIn,
        },
        sf: { run: () => sf.tool('search_files', { path: src, pattern: '**/widget*' }), read: widgetsIn },
      },
    },
    {
      name: 'Grep for a rare word',
      targets: [target(10, ['oa']), target(1 / 1.1, ['floor'], ['ws', 'app', 'stdio', 'http'])],
      expected: widgets,
      entrants: {
        ...rpc(noFloors, 'search.grep', { path: 'src', pattern: RARE }, ({ matches }) => paths(matches)),
        ...mcp(noFloors, 'search_grep', { path: 'src', pattern: RARE }, widgetsIn),
        dc: { run: () => commanderSearch(dc, { path: src, pattern: RARE, searchType: 'content' }), read: widgetsIn },
        floor: bareRipgrep(src),
        // Linux opens a file more slowly once its folder is watched, as undo needs it to be.
        everyFloor: bareRipgrep(join(folders.ours, 'src')),
      },
    },
    {
      name: 'Grep for a common word, first 200',
      targets: [target(1 / 3, ['oa']), OVER_MCP],
      expected: true,
      entrants: {
        ...rpc(sides, 'search.grep', { path: 'src', pattern: COMMON }, ({ matches }) => matches.length === 200),
        ...mcp(noFloors, 'search_grep', { path: 'src', pattern: COMMON }, (text) => hits(text) === 200),
        dc: {
          run: () => commanderSearch(dc, { path: src, pattern: COMMON, searchType: 'content', maxResults: 200 }),
          read: (text) => hits(text) >= 200,
        },
      },
    },
    {
      name: '`git.status`',
      targets: [target(1), OVER_MCP],
      expected: true,
      entrants: {
        ...rpc(sides, 'git.status', {}, ({ status }) => status.includes('module0.ts')),
        ...mcp(sides, 'git_status', {}, (text) => text.includes('module0.ts')),
        dc: {
          run: () => dc.tool('start_process', { command: `git -C ${theirs} status --short`, timeout_ms: 10_000 }),
          read: (text) => text.includes('module0.ts'),
        },
      },
    },
    { name: '`echo hi`', targets: [target(2), OVER_MCP], ...running(sides, 'echo hi', 'hi\n', theirs) },
    {
      name: 'A command that prints 3 MiB',
      targets: [target(2)],
      ...flood,
    },
    {
      name: 'The same in a binary frame',
      targets: [target(2)],
      expected: true,
      entrants: {
        ws: { ...flood.entrants.ws, run: () => sides.binary.call('shell.exec', { command: 'cat data/3m.txt' }) },
        wsFloor: { ...flood.entrants.ws, run: () => sides.wsFloor.call('frame', { command: 'cat data/3m.txt' }) },
        oa: flood.entrants.oa,
      },
    },
  ];
}
