import type { QueueStatus } from '../../shared/model/office';

interface Waiter {
  rank: number;
  start(): void;
}

/** Runs so many pieces of work at a time: the highest rank first, and within a rank the oldest. */
export class WorkQueue {
  private readonly waiting: Waiter[] = [];
  private active = 0;
  private held = false;

  constructor(
    private readonly slots: number,
    private readonly onChange: (status: QueueStatus) => void,
  ) {
    this.advance();
  }

  get length(): number {
    return this.waiting.length;
  }

  /** While it is held, nothing more starts. */
  hold(held: boolean): void {
    if (held === this.held) return;
    this.held = held;
    this.advance();
  }

  /** Work that is aborted while it waits gives up its place, and rejects. */
  async run<Result>(work: () => Promise<Result>, signal: AbortSignal, rank = 0): Promise<Result> {
    signal.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        reject(signal.reason);
        this.advance();
      };
      const waiter: Waiter = {
        rank,
        start() {
          signal.removeEventListener('abort', leave);
          resolve();
        },
      };
      signal.addEventListener('abort', leave);
      this.waiting.splice(this.waiting.findLastIndex((other) => other.rank >= rank) + 1, 0, waiter);
      this.advance();
    });
    try {
      signal.throwIfAborted();
      return await work();
    } finally {
      this.active--;
      this.advance();
    }
  }

  private advance(): void {
    for (; !this.held && this.active < this.slots && this.waiting.length > 0; this.active++)
      this.waiting.shift()?.start();
    this.onChange({ active: this.active, queued: this.waiting.length, slots: this.slots });
  }
}
