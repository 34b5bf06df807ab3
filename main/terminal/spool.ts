import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/** The latest bytes of a stream, in a file that is used as a ring. The file has no name, so no crash leaves it behind. */
export class Spool {
  /** All the bytes that were ever added. */
  size = 0;
  private file: number | undefined;
  private lostUpTo = 0;
  private closed = false;

  constructor(
    private readonly folder: string,
    private readonly capacity: number,
  ) {}

  /** The offset of the oldest byte that is still kept. */
  get start(): number {
    return Math.max(this.lostUpTo, this.size - this.capacity);
  }

  add(bytes: Buffer): void {
    if (this.closed) return;
    try {
      const file = (this.file ??= this.create());
      this.inRing(this.size, bytes.length, (at, length, position) => writeSync(file, bytes, at, length, position));
    } catch {
      // A full disk loses the output, which readers are told, and not the job.
      this.lostUpTo = this.size + bytes.length;
    }
    this.size += bytes.length;
  }

  /** `offset` is no less than `start`. */
  read(offset: number, limit: number): Buffer {
    const { file } = this;
    const bytes = Buffer.alloc(file === undefined ? 0 : Math.max(0, Math.min(limit, this.size - offset)));
    if (file !== undefined)
      this.inRing(offset, bytes.length, (at, length, position) => readSync(file, bytes, at, length, position));
    return bytes;
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
    this.closed = true;
  }

  private inRing(
    offset: number,
    total: number,
    transfer: (at: number, length: number, position: number) => number,
  ): void {
    for (let done = 0; done < total;) {
      const position = (offset + done) % this.capacity;
      const moved = transfer(done, Math.min(total - done, this.capacity - position), position);
      if (moved === 0) throw new Error("A job's output could not be stored or read.");
      done += moved;
    }
  }

  private create(): number {
    const path = join(this.folder, `job-${randomUUID()}`);
    const file = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return file;
  }
}
