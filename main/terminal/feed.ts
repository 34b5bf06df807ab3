import type { FeedPage, Stroke } from '../../shared/model/terminal';
import { waitUntil } from '../core/signals';

// A viewer that is further behind than this is better off with the screen as it is now.
const MAX_CHARS = 1024 * 1024;
// A read gives up after this long, so that one from a viewer that has gone is not kept for ever.
export const READ_MS = 25_000;
const VIEWER_GONE_MS = READ_MS + 5000;

/** What has been drawn, for viewers to fetch at their own pace. With no viewer it keeps nothing. */
export class Feed {
  private strokes: Stroke[] = [];
  private chars = 0;
  /** How many strokes there have ever been. */
  private count = 0;
  private ended = false;
  private readAt = -Infinity;
  private readonly waiting = new Set<() => void>();

  /** `redraw` gives what draws the present screen on a blank one. */
  constructor(private readonly redraw: () => Stroke[]) {}

  get isWatched(): boolean {
    return performance.now() - this.readAt < VIEWER_GONE_MS;
  }

  add(stroke: Stroke): void {
    this.count++;
    this.strokes.push(stroke);
    this.chars += typeof stroke === 'string' ? stroke.length : 0;
    if (!this.isWatched || this.chars > 2 * MAX_CHARS) this.trim(this.isWatched ? MAX_CHARS : -1);
    this.wake();
  }

  end(): void {
    this.ended = true;
    this.wake();
  }

  async read(cursor: number | undefined, signal: AbortSignal): Promise<FeedPage> {
    this.readAt = performance.now();
    if (cursor === this.count && !this.ended) {
      await waitUntil<void>(READ_MS, signal, (settle) => {
        this.waiting.add(settle);
        return () => this.waiting.delete(settle);
      });
    }
    const behind = this.count - (cursor ?? -1);
    const reset = behind < 0 || behind > this.strokes.length;
    const strokes = reset ? this.redraw() : this.strokes.slice(this.strokes.length - behind);
    return { reset, strokes, cursor: this.ended ? null : this.count };
  }

  private trim(maxChars: number): void {
    let dropped = 0;
    for (const stroke of this.strokes) {
      if (this.chars <= maxChars) break;
      this.chars -= typeof stroke === 'string' ? stroke.length : 0;
      dropped++;
    }
    this.strokes = this.strokes.slice(dropped);
  }

  private wake(): void {
    for (const settle of this.waiting) settle();
  }
}
