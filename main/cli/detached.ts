import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { text } from 'node:stream/consumers';
import type { OwnerClient } from '../../shared/owner/client';
import { failure } from '../../shared/rpc/errors';
import { cliInvocation } from '../os/self';
import { connectToHost, waitForHost } from '../owner/local/client';

/**
 * Attaches to the running host, or starts one that outlives this process, listening and on the saved workspace.
 * `flags` are those of `gangway start`.
 */
export async function attachOrDetach(flags: string[] = []): Promise<OwnerClient> {
  const running = await connectToHost();
  if (running) return running;

  const { command, args, env } = cliInvocation('start', '--quiet', ...flags);
  const child = spawn(command, args, {
    // The home folder is never taken as the workspace.
    cwd: homedir(),
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  const complaint = text(child.stderr).catch(() => '');
  // It prints once it listens. If it ends instead, another may have won the data folder.
  await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
  child.stdout.destroy();
  child.stderr.destroy();
  child.unref();

  const reason = (await complaint).replace(/^gangway: /, '').trim();
  const owner = await (reason.includes('already running') ? waitForHost() : connectToHost());
  if (!owner) throw failure('start_failed', reason || 'Gangway ended as it started. Try "gangway start" to see why.');
  return owner;
}
