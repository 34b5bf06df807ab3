// The parts of the Windows and macOS paths that are only text, and so can be checked on any system.
import * as childProcess from 'node:child_process';
import * as path from 'node:path';
import * as fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { splitArguments } from '../../main/desktop/arguments';
import { autostartEntry } from '../../main/desktop/desktop-entry';
import { parseProcessList } from '../../main/os/process-list';

const real = process.platform;
const pretend = (value) => Object.defineProperty(process, 'platform', { value });

/** Modules imported after this take the system for `platform`. Gives the programs that they would have run. */
function on(platform, { home = '/Users/me', prints = '' } = {}) {
  pretend(platform);
  const run = vi.fn(() => prints);
  vi.resetModules();
  vi.stubEnv('SystemRoot', 'D:\\Win');
  vi.doMock('node:path', () => (platform === 'win32' ? path.win32 : path.posix));
  vi.doMock('node:os', () => ({ homedir: () => home }));
  vi.doMock('node:child_process', () => ({ ...childProcess, spawnSync: run, execFileSync: run }));
  return run;
}

afterEach(() => {
  pretend(real);
  vi.unstubAllEnvs();
});

describe('Windows', () => {
  it('gives PowerShell any command unchanged, in one word that needs no quoting, and asks for UTF-8', async () => {
    on('win32');
    const { COMMAND_SHELL, shellArguments } = await import('../../main/os/shell');
    expect(COMMAND_SHELL).toBe('D:\\Win\\System32\\WindowsPowerShell\\v1.0\\powershell.exe');
    const commands = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('Write-Output "测试" # %PATH% ^&'));
    await fc.assert(
      fc.property(commands, (command) => {
        const args = shellArguments(command);
        expect(args.join('')).toMatch(/^[\w+/=-]+$/);
        const script = Buffer.from(args.at(-1), 'base64').toString('utf16le');
        expect(script).toContain(`UTF8Encoding]::new();${command}\nif(-not $?)`);
      }),
    );
  });

  it('ends a whole tree with the system’s own taskkill', async () => {
    const run = on('win32');
    (await import('../../main/os/process-tree')).killGroup(42);
    expect(run.mock.calls).toMatchObject([['D:\\Win\\System32\\taskkill.exe', ['/pid', '42', '/t', '/f'], {}]]);
  });

  it('knows what lies within a folder, a drive and a share', async () => {
    on('win32', { home: 'C:\\Users\\Zoë B' });
    const { expandHome, isWithin } = await import('../../main/os/folders');
    expect(['~\\a', '~/a', '~a'].map(expandHome)).toEqual(['C:\\Users\\Zoë B\\a', 'C:\\Users\\Zoë B\\a', '~a']);
    const paths = ['C:\\work', 'C:\\work\\a', 'C:\\work-2', 'D:\\work\\a', '\\\\nas\\work\\a'];
    const within = (folder) => paths.filter((each) => isWithin(folder, each));
    expect(within('C:\\work')).toEqual(paths.slice(0, 2));
    expect(within('C:\\')).toEqual(paths.slice(0, 3));
    expect(within('\\\\nas\\work\\')).toEqual(paths.slice(4));
  });

  it('reads a process list with CRLF and spaces in names', () => {
    expect(parseProcessList('4 0 - 0 0 System\r\n812 4 - 0 1.5 Memory Compression\r\n')).toMatchObject([
      { pid: 4, command: 'System' },
      { pid: 812, ppid: 4, mem: 1.5, command: 'Memory Compression' },
    ]);
  });
});

it('macOS finds a tree by ps, with a daemon that has left it', async () => {
  const prints = [
    '    1     0     1 /sbin/launchd',
    '  500     1   500 bash -c make TERM=xterm GANGWAY_RUN=host:agent:1 HOME=/Users/me',
    '  501   500   500 make',
    '  600     1   600 /Applications/A B.app/daemon GANGWAY_RUN=host:agent:1',
    '  700     1   700 vim NOT_GANGWAY_RUN=host:agent:1',
  ].join('\n');
  const run = on('darwin', { prints });
  const { findTree } = await import('../../main/os/process-tree');
  expect(findTree(({ mark }) => mark === 'host:agent:1').map(({ pid }) => pid)).toEqual([500, 600, 501]);
  expect(run.mock.calls[0][1]).toContain('-E');
});

it.each([
  ['win32', 'C:\\Users\\me', 'C:\\Users\\me\\AppData\\Roaming\\Claude\\claude_desktop_config.json'],
  ['darwin', '/Users/me', '/Users/me/Library/Application Support/Claude/claude_desktop_config.json'],
])('on %s, an app’s settings are where it keeps them', async (platform, home, wanted) => {
  on(platform, { home });
  vi.stubEnv('APPDATA', '');
  expect((await import('../../main/doors/apps/catalog')).appOf('claude-desktop').path).toBe(wanted);
});

it('on Windows, Claude Desktop’s package has its own settings, which hide the usual ones', async () => {
  const usual = String.raw`R:\Claude\claude_desktop_config.json`;
  const folder = String.raw`L:\Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude`;
  const packaged = String.raw`${folder}\claude_desktop_config.json`;
  let present;
  on('win32');
  vi.stubEnv('APPDATA', 'R:\\').stubEnv('LOCALAPPDATA', 'L:\\');
  vi.doMock('node:fs', () => ({ existsSync: (file) => present.includes(file) }));
  const { appOf } = await import('../../main/doors/apps/catalog');
  vi.doUnmock('node:fs');
  const chosenAmong = (...files) => ((present = files), appOf('claude-desktop').path);
  expect(chosenAmong(usual, folder, packaged)).toBe(packaged);
  expect(chosenAmong(usual, folder)).toBe(usual);
  expect(chosenAmong(folder)).toBe(packaged);
});

it('the app passes over what a system or an installer adds to its command line, and nothing else', () => {
  const argv = ['Gangway', '-psn_0_123', '--updated', '--at-login', '--no-shel'];
  expect(splitArguments(argv, true)).toEqual({ atLogin: true, flags: ['--no-shel'] });
});

it('an autostart entry keeps an awkward path as one argument', () => {
  expect(autostartEntry(['/home/a b/100% "$x"', '--at-login'])).toContain(
    String.raw`Exec="/home/a b/100%% \\"\\$x\\"" "--at-login"`,
  );
});
