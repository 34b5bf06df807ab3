import { create } from 'zustand';
import type { OwnerMethod } from '../../shared/owner/api';
import { OwnerClient } from '../../shared/owner/client';
import type { OwnerEvent, OwnerState } from '../../shared/owner/state';
import { failure } from '../../shared/rpc/errors';
import { openSocket } from '../transport/browser';
import { reportError } from './toasts';

interface Connection {
  status: 'connecting' | 'connected' | 'lost' | 'signed-out';
  /** The last state seen, which stays on screen while the connection is down. */
  state: OwnerState | null;
  /** Counts snapshots. After each, anything fetched earlier may be out of date. */
  epoch: number;
}

/** A burst of events costs one render a frame. */
const FRAME_MS = 16;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

export const useConnection = create<Connection>(() => ({ status: 'connecting', state: null, epoch: 0 }));

const eventListeners = new Set<(event: OwnerEvent) => void>();
let client: OwnerClient | null = null;

/** For everything below the app's root, which waits for the first snapshot. */
export function useHost<Value>(select: (state: OwnerState) => Value): Value {
  return useConnection(({ state }) => select(state as OwnerState));
}

export const call: OwnerClient['call'] = (method, ...params) =>
  client?.call(method, ...params) ?? Promise.reject(failure('disconnected', 'Gangway is not connected yet.'));

/** A call whose failure is shown as a toast. Resolves to whether it worked. */
export function act<Name extends OwnerMethod>(...args: Parameters<typeof call<Name>>): Promise<boolean> {
  return call(...args).then(
    () => true,
    (error: unknown) => {
      reportError(error);
      return false;
    },
  );
}

export function onHostEvent(listener: (event: OwnerEvent) => void): () => void {
  eventListeners.add(listener);
  return () => eventListeners.delete(listener);
}

export async function stayConnected(): Promise<void> {
  // The bridge lasts as long as the page.
  if (window.gangway) return follow(new OwnerClient(window.gangway.owner));

  for (let delay = FIRST_RETRY_MS; ; delay = Math.min(delay * 2, LONGEST_RETRY_MS)) {
    const { epoch } = useConnection.getState();
    try {
      const transport = await openSocket();
      if (!transport) return useConnection.setState({ status: 'signed-out' });
      await follow(new OwnerClient(transport));
    } catch {
      useConnection.setState({ status: 'lost' });
    }
    if (useConnection.getState().epoch > epoch) delay = FIRST_RETRY_MS;
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

async function follow(connected: OwnerClient): Promise<void> {
  client = connected;
  let latest: OwnerState;
  let frame: number | undefined;
  connected.subscribe(
    (state, event) => {
      latest = state;
      if (!event) return useConnection.setState(({ epoch }) => ({ status: 'connected', state, epoch: epoch + 1 }));
      for (const listener of eventListeners) listener(event);
      frame ??= setTimeout(() => {
        frame = undefined;
        useConnection.setState({ state: latest });
      }, FRAME_MS);
    },
    { attends: true },
  );
  await connected.closed;
  useConnection.setState({ status: 'lost' });
}
