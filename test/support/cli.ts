import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { writeFiles } from './folders';
import { tempFolder } from './host';

export const ROOT = join(import.meta.dirname, '..', '..');
const BUILT_CLI = [process.execPath, join(ROOT, 'dist/main/cli.js')];
// Under the limit of a test, so that a hang fails with what was on show.
const HANG_MS = 50_000;

/** Waits until `read()` matches `wanted`, and gives the match. */
async function waitForText(changes, read, wanted) {
  const signal = AbortSignal.timeout(HANG_MS);
  for (;;) {
    const text = read();
    const found = typeof wanted === 'string' ? text.includes(wanted) : wanted.exec(text);
    if (found) return found;
    if (changes.ended || signal.aborted) throw new Error(`${wanted} never came. There was:\n${text}`);
    await once(changes, 'change', { signal }).catch(() => {});
  }
}

/** A program with its output piped. It is ended with the test. */
export function launch([program, ...args], options = {}) {
  const child = spawn(program, args, options);
  const changes = new EventEmitter();
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => changes.emit('change', (output[name] += text)));
  const ended = once(child, 'close').then(([code]) => {
    changes.emit('change', (changes.ended = true));
    return { code, ...output };
  });
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  return { child, output, ended, see: (wanted) => waitForText(changes, () => output.stdout + output.stderr, wanted) };
}

/** A program in a real PTY, shown by a real terminal emulator. */
export async function launchInTerminal([program, ...args], { cols = 100, rows = 30, ...options } = {}) {
  const pty = (await import('node-pty')).spawn(program, args, { name: 'xterm-256color', cols, rows, ...options });
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const changes = new EventEmitter();
  let raw = '';
  pty.onData((data) => {
    raw += data;
    terminal.write(data, () => changes.emit('change'));
  });
  const ended = new Promise((resolve) =>
    pty.onExit(({ exitCode }) =>
      terminal.write('', () => {
        changes.emit('change', (changes.ended = true));
        resolve(exitCode);
      }),
    ),
  );
  onTestFinished(async () => {
    if (!changes.ended) pty.kill();
    await ended;
  });
  const text = () => {
    const { active } = terminal.buffer;
    return Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true)).join('\n');
  };
  return {
    pty,
    terminal,
    ended,
    text,
    raw: () => raw,
    type: (keys) => pty.write(keys),
    see: (wanted) => waitForText(changes, text, wanted),
    resize(newCols, newRows) {
      terminal.resize(newCols, newRows);
      pty.resize(newCols, newRows);
    },
  };
}

/** The command line of one user, who has a home, a data folder and a project to stand in. */
export function commandLine({ files = {}, command = BUILT_CLI, dataFolder, env: more = {} } = {}) {
  const root = tempFolder();
  const home = writeFiles(join(root, 'home'), {});
  const workspace = writeFiles(join(root, 'project'), files);
  const { DISPLAY: _x, WAYLAND_DISPLAY: _wayland, ...inherited } = process.env;
  const env = {
    ...inherited,
    HOME: home,
    GANGWAY_HOME: dataFolder ?? join(root, 'data'),
    // No notification may reach a real desktop.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(root, 'no-bus')}`,
    ...more,
  };
  const options = { cwd: workspace, env };
  const begin = (args, changed) => launch([...command, ...args], { ...options, ...changed });

  return {
    root,
    home,
    workspace,
    env,
    dataFolder: env.GANGWAY_HOME,
    run: (...args) => begin(args).ended,
    inTerminal: (args, changed) => launchInTerminal([...command, ...args], { ...options, ...changed }),
    /** `gangway start` on a free port, once it listens. */
    async start(flags = [], changed = {}) {
      const running = begin(['start', '--port', '0', ...flags], changed);
      const [, code, url] = await running.see(/Pairing code +(\S+)[^]*?(ws:\S+)\n/);
      return { ...running, code, url };
    },
  };
}
