import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { allocate } from './spare-memory';

// How long one job may hold the event loop before other callers get a turn.
const SLICE_MS = 4;
const STEP_BYTES = 1024 * 1024;
// The largest read in one step, or a run of them would all stay in memory while their checksums wait.
const CHECKSUM_STEP_BYTES = 4 * 1024 * 1024;

/** Lets every socket be read. One turn would not: from a socket's own callback it comes before the next poll. */
export async function nextPoll(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Keeps a long run of direct calls from holding up the host: `if (pace.due) await pace.rest()`. */
export class Pace {
  private since = performance.now();

  constructor(private readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.since > SLICE_MS;
  }

  async rest(): Promise<void> {
    await nextPoll();
    this.signal?.throwIfAborted();
    this.since = performance.now();
  }
}

/** Filling fresh memory is slow, and 16 MiB of it at once can hold the event loop for 50 ms. */
export async function pacedUtf8(text: string): Promise<Buffer> {
  if (text.length <= STEP_BYTES) return Buffer.from(text);
  const size = Buffer.byteLength(text);
  const bytes = allocate(size).subarray(0, size);
  for (let from = 0, to = 0; from < text.length;) {
    await nextPoll();
    const { read, written } = new TextEncoder().encodeInto(text.slice(from), bytes.subarray(to, to + STEP_BYTES));
    from += read;
    to += written;
  }
  return bytes;
}

/** It begins after this turn, and so after a reply that is about to go out. */
export async function pacedChecksum(bytes: Buffer): Promise<number> {
  let checksum = 0;
  for (let from = 0; from < bytes.length; from += CHECKSUM_STEP_BYTES) {
    await nextPoll();
    checksum = crc32(bytes.subarray(from, from + CHECKSUM_STEP_BYTES), checksum);
  }
  return checksum;
}

/** Node reads a busy stream up to 32 times before it looks at any other. This gives others a turn after each slice. */
export function rationReads(stream: Readable): void {
  let pace: Pace | undefined;
  stream.on('data', () => {
    if (pace?.due) stream.pause();
    if (pace) return;
    pace = new Pace();
    setImmediate(() => {
      pace = undefined;
      stream.resume();
    });
  });
}
