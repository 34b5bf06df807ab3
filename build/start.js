// `npm start`: from a fresh clone to the tray app, or to the headless host where that cannot open.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { findElectron, hasDisplay, installAndBuild, root } from './checkout.js';

const flags = process.argv.slice(2);

/** Gives the program's exit code, or the signal that ended it. */
async function serve(program, args) {
  // Editors built on Electron leave this set in their terminals.
  const { ELECTRON_RUN_AS_NODE: _unwanted, ...env } = process.env;
  const child = spawn(program, args, { cwd: root, env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, 'exit');
  return code ?? signal;
}

/** Gives the reason if the app could not open. */
async function openApp() {
  if (!hasDisplay()) return 'There is no display';
  console.error('Opening the tray app… (the first time, Electron is downloaded)');
  const electron = findElectron();
  if (!electron) return 'Electron could not be downloaded, or cannot run on this system';
  // Chromium's sandbox refuses to run as root.
  const ending = await serve(electron, [root, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...flags]);
  // How Chromium ends when the display is dead or the system denies it a sandbox.
  if (['SIGTRAP', 'SIGSEGV', 'SIGABRT'].includes(ending)) return `Electron ended with ${ending}`;
  process.exit(typeof ending === 'number' ? ending : 1);
}

installAndBuild();
console.error(`${await openApp()}, so Gangway runs without its window.\n`);
const ending = await serve(process.execPath, [join(root, 'dist/main/cli.js'), 'start', ...flags]);
process.exit(typeof ending === 'number' ? ending : 1);
