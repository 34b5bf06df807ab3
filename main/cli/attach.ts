import type { OwnerClient } from '../../shared/owner/client';
import { failure, refusal, RpcError } from '../../shared/rpc/errors';
import type { Host, HostOptions } from '../host';
import { systemNotifier } from '../core/system-notifier';
import { isMarked } from '../os/process-tree';
import { connectToHost, waitForHost } from '../owner/local/client';

export interface Attachment {
  owner: OwnerClient;
  /** Null when the host is another process's. */
  host: Host | null;
  /** Lets go of another process's host, or closes this one's. */
  close(): Promise<void>;
}

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
// Inside the ten seconds that Docker waits before it kills.
const SHUTDOWN_LIMIT_MS = 9000;

/** Runs `work` against the running host. */
export async function withHost<Result>(
  work: (owner: OwnerClient) => Promise<Result>,
  dataFolder?: string,
): Promise<Result> {
  const owner = await connectToHost(dataFolder);
  if (!owner) throw failure('not_running', 'Gangway is not running. Start it with "gangway start", or open the app.');
  try {
    return await work(owner);
  } finally {
    owner.close();
  }
}

/** A host in this process, which closes on Ctrl-C and the like. Agents can connect after `server.start`. */
export async function startHere(options: HostOptions): Promise<Host> {
  if (isMarked()) {
    throw refusal('started_by_agent', 'A process that was started through Gangway may not start a host of its own.');
  }
  const { createHost } = await import('../host');
  const host = await createHost({ notifier: systemNotifier, ...options });
  const onSignal = (): void => {
    // One Ctrl-C arrives several times through npm, so a repeat cannot mean "now". A deadline ends a hang instead.
    setTimeout(() => process.exit(1), SHUTDOWN_LIMIT_MS).unref();
    host.close().catch(() => {});
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
  return host;
}

/** Attaches to the running host, or starts one here with `options`. A new one does not listen until `server.start`. */
export async function attachOrStart(options: HostOptions = {}): Promise<Attachment> {
  const attach = (owner: OwnerClient): Attachment => ({ owner, host: null, close: async () => owner.close() });
  const running = await connectToHost(options.dataFolder);
  if (running) return attach(running);
  try {
    const host = await startHere(options);
    return { owner: host.owner(), host, close: host.close };
  } catch (error) {
    const lostRace = error instanceof RpcError && error.reason === 'already_running';
    const winner = lostRace && (await waitForHost(options.dataFolder));
    if (!winner) throw error;
    return attach(winner);
  }
}

/** Runs `work` against the running host, or against one that lasts only as long. */
export async function withOwner(work: (owner: OwnerClient) => Promise<void>): Promise<void> {
  const { owner, close } = await attachOrStart();
  await work(owner).finally(close);
}
