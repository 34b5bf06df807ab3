import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { _electron, chromium, expect } from '@playwright/test';
import { connectToHost } from '../../../main/owner/local/client';
import { watch } from '../../support/owner';
import { findChromium, ROOT, ROOT_SWITCHES } from './machine';

const BUILT_CLI = [process.execPath, join(ROOT, 'dist/main/cli.js')];
const WINDOW = { width: 1100, height: 720 };

export const electronPath = () => createRequire(import.meta.url)('electron');

/** Starts a program that `stop` ends. `output` is all that it has printed. */
export function startProgram(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const started = { child, output: '', exited: once(child, 'exit').then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (started.output += chunk));
  return Object.assign(started, {
    async stop() {
      child.kill();
      await started.exited;
    },
  });
}

/** An owner on the local socket, once the host is up. It answers nothing, so the window is the one to be asked. */
export async function attach({ dataFolder }) {
  let client;
  await expect.poll(async () => (client = await connectToHost(dataFolder)), { intervals: [50] }).toBeTruthy();
  const owner = await watch(client, { attends: false });
  await owner.until(({ server }) => server.listening || server.error);
  return owner;
}

export async function launchElectron(machine, flags) {
  const app = await _electron.launch({
    executablePath: electronPath(),
    args: [...ROOT_SWITCHES, ROOT, ...flags],
    env: machine.env,
    colorScheme: null,
    timeout: 0,
  });
  const page = await app.firstWindow({ timeout: 0 });
  return { app, page, owner: await attach(machine), close: () => app.close() };
}

export async function launchHeadless(machine, flags, [program, ...args] = BUILT_CLI) {
  const host = startProgram(program, [...args, 'start', ...flags], {
    env: machine.env,
    cwd: machine.home,
  });
  const browser = await chromium.launch({
    executablePath: findChromium(),
  });
  const owner = await attach(machine);
  const page = await (await browser.newContext({ viewport: WINDOW })).newPage();
  await page.goto((await owner.call('panel.link')).url);
  return { page, owner, close: () => Promise.all([browser.close(), host.stop()]) };
}
