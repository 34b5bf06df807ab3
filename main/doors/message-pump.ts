import type { Duplex } from 'node:stream';
import type { Soon } from '../../shared/soon';
import type { Message } from './message';
import { readMessage } from './read-message';

// Past either limit the socket is simply not read, so a client that floods or stops reading slows only itself.
const MAX_IN_FLIGHT = 256;
const MAX_UNSENT_BYTES = 8 * 1024 * 1024;
// A reply counts against that limit only once it exists, so slow calls start a few at a time.
const MAX_STARTING = 8;
const STARTING_MS = 20;
// How long one connection's backlog may hold the event loop before others get a turn.
const SLICE_MS = 2;

/** What frames the messages on a stream. */
interface Channel<Reply> {
  send(reply: Reply): void;
  pause(): void;
  resume(): void;
}

/** Feeds a socket's messages to `handle` in order and concurrently, within bounds of memory and fairness. */
export class MessagePump<Reply> {
  private readonly queue: Buffer[] = [];
  private readonly starting = new Set<object>();
  private startingTimer: NodeJS.Timeout | undefined;
  /** Since when it has held the event loop. Node reads a busy socket up to 32 times in one turn. */
  private sliceStart: number | undefined;
  private inFlight = 0;
  private pumping = false;
  private paused = false;

  constructor(
    private readonly channel: Channel<Reply>,
    private readonly stream: Duplex,
    private readonly handle: (message: Message) => Soon<Reply | undefined>,
  ) {
    stream.on('drain', () => this.wake());
  }

  readonly receive = (bytes: Buffer): void => {
    this.queue.push(bytes);
    this.wake();
  };

  private wake(): void {
    if (this.pumping) return;
    this.pumping = true;
    this.step();
  }

  private step(): void {
    const full = this.inFlight >= MAX_IN_FLIGHT || this.stream.writableLength > MAX_UNSENT_BYTES;
    const bytes = full || this.isSliceSpent() || this.mustLetCallsStart() ? undefined : this.queue.shift();
    if (!bytes) return this.rest();
    const startedAt = performance.now();
    const message = readMessage(bytes, this.stream);
    if (!(message instanceof Promise)) return this.start(message, startedAt);
    // Later messages wait behind it, unread. Replies to earlier ones need not.
    this.setPaused(true);
    this.stream.uncork();
    void message.then((read) => {
      if (!this.stream.destroyed) this.start(read, performance.now());
    });
  }

  private start(message: Message, startedAt: number): void {
    const reply = this.handle(message);
    if (reply instanceof Promise) this.follow(reply);
    else this.send(reply);
    this.openSlice(startedAt);
    // By then the other messages of this read are in the queue.
    void Promise.resolve().then(() => {
      // The replies of one slice leave in one write.
      if (this.queue.length > 0 && this.stream.writableCorked === 0) this.stream.cork();
      // A tick queued from a microtask runs after all of them, by when a call that waits for nothing has replied.
      process.nextTick(() => this.step());
    });
  }

  private follow(call: Promise<Reply | undefined>): void {
    this.inFlight++;
    const mark = {};
    this.starting.add(mark);
    void call.then((reply) => {
      this.inFlight--;
      this.starting.delete(mark);
      this.send(reply);
      if (this.queue.length > 0) this.wake();
    });
  }

  private send(reply: Reply | undefined): void {
    if (reply !== undefined) this.channel.send(reply);
  }

  private openSlice(start: number): void {
    if (this.sliceStart !== undefined) return;
    this.sliceStart = start;
    setImmediate(() => {
      this.sliceStart = undefined;
      if (this.queue.length > 0) this.wake();
    });
  }

  private isSliceSpent(): boolean {
    return this.sliceStart !== undefined && performance.now() - this.sliceStart > SLICE_MS;
  }

  private mustLetCallsStart(): boolean {
    if (this.starting.size < MAX_STARTING) return false;
    if (this.startingTimer) return true;
    this.startingTimer = setTimeout(() => {
      this.startingTimer = undefined;
      this.starting.clear();
      this.wake();
    }, STARTING_MS).unref();
    return true;
  }

  private rest(): void {
    this.pumping = false;
    this.stream.uncork();
    this.setPaused(this.queue.length > 0);
  }

  private setPaused(paused: boolean): void {
    if (paused) this.channel.pause();
    else if (this.paused) this.channel.resume();
    this.paused = paused;
  }
}
