import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { appInvocation } from '../os/self';
import { connectToHost, waitForHost } from '../owner/local/client';

const WAITS = 4;

/** Starts the tray app, without its window, if this installation has one and no host runs. False if none runs after. */
export async function openTrayApp(): Promise<boolean> {
  const app = appInvocation('--at-login');
  let owner = await connectToHost();
  if (!owner && app) {
    const { ELECTRON_RUN_AS_NODE: _asNode, ...env } = process.env;
    const child = spawn(app.command, app.args, { cwd: homedir(), env, stdio: 'ignore', detached: true });
    child.on('error', () => {}).unref();
    const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
    for (let waits = 0; !owner && waits < WAITS && isRunning(); waits++) owner = await waitForHost();
    // Returns once the app's own start has finished. If that failed, the app says so itself.
    await owner?.call('server.start').catch(() => {});
  }
  owner?.close();
  return owner !== null;
}
