// What `npm start` and `npm test` share. It runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

export const root = join(import.meta.dirname, '..');
/** Flags that keep npm in the checkout, whatever it has inherited. */
export const HERE = ['--global=false', '--prefix', root];

/** Runs a program in the checkout, on this terminal, and gives its exit code. */
export function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) throw error;
  return status ?? 1;
}

function modifiedAt(path) {
  return statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Ends this process if npm fails. */
export function npm(title, ...args) {
  console.error(title);
  const status = run(process.execPath, [process.env.npm_execpath, ...args]);
  if (status !== 0) process.exit(status);
}

export function build() {
  npm('Building…', 'run', '--silent', ...HERE, 'build');
}

export function installAndBuild() {
  // npm writes this file last, so an install that was interrupted is done again.
  if (modifiedAt('node_modules/.package-lock.json') < modifiedAt('package-lock.json')) {
    npm('Installing…', 'install', '--include=dev', '--no-save', '--no-audit', '--no-fund');
  }
  build();
}

export function hasDisplay() {
  return ['darwin', 'win32'].includes(process.platform) || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The Electron program, or null if it cannot be had or cannot run here. Its package downloads it at first use. */
export function findElectron() {
  const options = { cwd: root, encoding: 'utf8' };
  const found = spawnSync(process.execPath, ['-p', "require('electron')"], options);
  if (found.status !== 0) return null;
  const program = found.stdout.trim().split('\n').at(-1);
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  return spawnSync(program, ['--version'], { ...options, env }).status === 0 ? program : null;
}

/** Makes some of the project's TypeScript runnable, as one file that finds its packages in the checkout. */
export async function bundleOwnCode(input, file, define = {}) {
  const { build } = await import('rolldown');
  const external = (id) => !id.startsWith('.') && !isAbsolute(id);
  const output = { file, codeSplitting: false };
  await build({ input: join(root, input), platform: 'node', external, transform: { define }, output });
}
