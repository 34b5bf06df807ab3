/** Collects a stream's output within a fixed size. Past it, the start and the end are kept, since errors come last. */
export class Capture {
  /** It grows to the limit, and its second half is then a ring. Chunks are copied, as each may pin a far larger buffer. */
  private bytes = Buffer.alloc(0);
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
    if (needed > this.bytes.length) {
      const grown = Buffer.allocUnsafe(Math.min(Math.max(needed, this.bytes.length * 4), this.limit));
      this.bytes.copy(grown);
      this.bytes = grown;
    }
    for (let done = 0; done < chunk.length;) {
      const copied = chunk.copy(this.bytes, this.position, done);
      done += copied;
      this.total += copied;
    }
  }

  text(): string {
    const { bytes, half, position } = this;
    if (!this.truncated) return bytes.toString('utf8', 0, this.total);
    const end = Buffer.concat([bytes.subarray(position), bytes.subarray(half, position)]);
    return `${bytes.toString('utf8', 0, half)}\n[… ${this.total - this.limit} bytes left out …]\n${end.toString()}`;
  }

  /** Where the next byte goes. */
  private get position(): number {
    const { total, half, limit } = this;
    return total < limit ? total : half + ((total - half) % (limit - half));
  }
}
