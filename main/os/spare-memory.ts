// A few megabytes of dropped buffers make V8 collect its whole heap, and fresh memory is slow to fill.
// Together those double the time of a call with a long text, so its memory goes on to the next.
import type { Soon } from '../../shared/soon';

const LARGE_BYTES = 64 * 1024;
const MAX_SPARE_BYTES = 16 * 1024 * 1024;
const MAX_SPARES = 4;
const KEEP_MS = 2000;
// Limits elsewhere count the bytes in use, so a short text must not hold on to far more.
const MAX_EXCESS = 4;

const lent = new WeakSet<ArrayBufferLike>();
/** Each with the timer that frees it, the oldest first. */
const spares = new Map<ArrayBuffer, NodeJS.Timeout>();

function forget(memory: ArrayBuffer): void {
  clearTimeout(spares.get(memory));
  spares.delete(memory);
}

/** At once, without waiting for a collection. */
function free(memory: ArrayBuffer): void {
  forget(memory);
  memory.transfer(0);
}

/** It may be longer than `size`, and holds what another call left there. What is never released is simply collected. */
export function allocate(size: number): Buffer {
  if (size <= LARGE_BYTES) return Buffer.allocUnsafe(size);
  const spare = spares.keys().find(({ byteLength }) => byteLength >= size && byteLength <= MAX_EXCESS * size);
  const memory = spare ?? Buffer.allocUnsafeSlow(size).buffer;
  forget(memory);
  lent.add(memory);
  return Buffer.from(memory);
}

/**
 * Takes back the memory behind a buffer, if `allocate` lent it. No read or write may be using it.
 * Every view of it is left empty, so that none can show what a later call puts there.
 */
export function release({ buffer }: Buffer): void {
  if (!lent.delete(buffer)) return;
  const memory = (buffer as ArrayBuffer).transfer();
  if (memory.byteLength > MAX_SPARE_BYTES) return free(memory);
  spares.set(memory, setTimeout(free, KEEP_MS, memory).unref());
  const [oldest = memory] = spares.keys();
  if (spares.size > MAX_SPARES) free(oldest);
}

export function releaseAfter(lastUse: Soon<unknown>, bytes: Buffer): void {
  void Promise.resolve(lastUse).then(() => release(bytes));
}

/** Moves `bytes` to the start of at least `size`, and releases them. */
export function enlarge(bytes: Buffer, size: number): Buffer {
  const larger = allocate(size);
  bytes.copy(larger);
  release(bytes);
  return larger;
}
