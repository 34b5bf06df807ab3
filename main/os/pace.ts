import { setImmediate as nextTurn } from 'node:timers/promises';

// How long one job may hold the event loop before other callers get a turn.
const SLICE_MS = 4;

/** Keeps a long run of direct calls from holding up the host: `if (pace.due) await pace.rest()`. */
export class Pace {
  private since = performance.now();

  constructor(private readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async rest(): Promise<void> {
    await nextTurn();
    this.signal?.throwIfAborted();
    this.since = performance.now();
  }
}
