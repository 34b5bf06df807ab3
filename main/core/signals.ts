import { setMaxListeners } from 'node:events';
import { setAlarm } from '../os/alarm';

/** A node of the signal tree: aborted with its parent, or by itself, after which the parent forgets it. */
export function childOf(parent: AbortSignal): AbortController {
  const child = new AbortController();
  // Every call in flight may listen.
  setMaxListeners(Infinity, child.signal);
  if (parent.aborted) child.abort(parent.reason);
  const follow = (): void => child.abort(parent.reason);
  parent.addEventListener('abort', follow);
  child.signal.addEventListener('abort', () => parent.removeEventListener('abort', follow));
  return child;
}

/**
 * Waits for whoever is handed `settle`, and gives undefined if the time runs out first. An abort rejects.
 * `begin` returns its own clean-up, which runs at the moment the wait ends, so a late answer finds nothing.
 */
export function waitUntil<Value>(
  timeoutMs: number,
  signal: AbortSignal,
  begin: (settle: (value: Value) => void) => () => void,
): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const end = (): void => {
      cancelAlarm();
      signal.removeEventListener('abort', abort);
      cleanUp();
    };
    const settle = (value?: Value): void => {
      end();
      resolve(value);
    };
    const abort = (): void => {
      end();
      reject(signal.reason);
    };
    const cleanUp = begin(settle);
    const cancelAlarm = setAlarm(Date.now() + timeoutMs, settle);
    signal.addEventListener('abort', abort);
  });
}
