import { enlarge } from './spare-memory';

// A line that the gap cuts is left out whole, up to this length, since half of a secret would not be masked.
const MAX_LINE_BYTES = 4096;

/** Collects a stream's output within a fixed size. Past it, the start and the end are kept, since errors come last. */
export class Capture {
  /** It grows to the limit, and its second half is then a ring. Chunks are copied, as each may pin a far larger buffer. */
  private room: Buffer = Buffer.alloc(0);
  private readonly half: number;
  private total = 0;

  constructor(private readonly limit: number) {
    this.half = Math.floor(limit / 2);
  }

  get truncated(): boolean {
    return this.total > this.limit;
  }

  add(chunk: Buffer): void {
    const needed = Math.min(this.total + chunk.length, this.limit);
    if (needed > this.room.length) {
      const size = Math.min(Math.max(needed, this.room.length * 4), this.limit);
      this.room = enlarge(this.room, size).subarray(0, this.limit);
    }
    for (let done = 0; done < chunk.length;) {
      const copied = chunk.copy(this.room, this.position, done);
      done += copied;
      this.total += copied;
    }
  }

  /** Add no more after this. */
  bytes(): Buffer {
    const { room, half, position } = this;
    if (!this.truncated) return room.subarray(0, this.total);
    const start = room.subarray(0, half);
    const end = Buffer.concat([room.subarray(position), room.subarray(half, position)]);
    const [lastBreak, firstBreak] = [start.lastIndexOf('\n'), end.indexOf('\n')];
    const head = lastBreak >= 0 && half - lastBreak <= MAX_LINE_BYTES ? start.subarray(0, lastBreak) : start;
    const tail = firstBreak < MAX_LINE_BYTES ? end.subarray(firstBreak + 1) : end;
    const gap = `\n[… ${this.total - head.length - tail.length} bytes left out …]\n`;
    return Buffer.concat([head, Buffer.from(gap), tail]);
  }

  /** Where the next byte goes. */
  private get position(): number {
    const { total, half, limit } = this;
    return total < limit ? total : half + ((total - half) % (limit - half));
  }
}
