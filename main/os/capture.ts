/** Collects a stream's output within a fixed size. Past it, the start and the end are kept, since errors come last. */
export class Capture {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private readonly half: number;
  private headBytes = 0;
  private tailBytes = 0;
  private totalBytes = 0;

  constructor(private readonly limit: number) {
    this.half = Math.floor(limit / 2);
  }

  get truncated(): boolean {
    return this.totalBytes > this.limit;
  }

  add(chunk: Buffer): void {
    this.totalBytes += chunk.length;
    const room = Math.min(this.half - this.headBytes, chunk.length);
    if (room > 0) this.head.push(chunk.subarray(0, room));
    this.headBytes += room;
    if (room === chunk.length) return;
    this.tail.push(chunk.subarray(room));
    this.tailBytes += chunk.length - room;
    while (this.tail[0] && this.tailBytes - this.tail[0].length > this.half) {
      this.tailBytes -= this.tail[0].length;
      this.tail.shift();
    }
  }

  text(): string {
    if (!this.truncated) return Buffer.concat([...this.head, ...this.tail]).toString();
    const gap = `\n[… ${this.totalBytes - 2 * this.half} bytes left out …]\n`;
    return Buffer.concat(this.head).toString() + gap + Buffer.concat(this.tail).subarray(-this.half).toString();
  }
}
