// A few megabytes of dropped buffers make V8 collect its whole heap, and fresh memory is slow to fill.
// Together those double the time of a call with a long text, so its memory goes on to the next.
import type { Soon } from '../../shared/soon';

const LARGE_BYTES = 64 * 1024;
// One for a text and one for the reply that carries it.
const MAX_SPARES = 2;
const KEEP_MS = 2000;

const lent = new WeakSet<ArrayBufferLike>();
/** The smallest first. */
const spares: ArrayBuffer[] = [];
let expiry: NodeJS.Timeout | undefined;

/** A transfer to no length frees memory at once. */
function keepAtMost(count: number): void {
  while (spares.length > count) spares.shift()?.transfer(0);
}

/** At least `size` bytes, uncleared. */
export function allocate(size: number): Buffer {
  if (size <= LARGE_BYTES) return Buffer.allocUnsafe(size);
  const index = spares.findIndex(({ byteLength }) => byteLength >= size);
  const [memory = Buffer.allocUnsafeSlow(size).buffer] = index < 0 ? [] : spares.splice(index, 1);
  lent.add(memory);
  return Buffer.from(memory);
}

/**
 * Takes back the memory behind a buffer, if `allocate` lent it. No read or write may be using it.
 * Every view of it is left empty, so that none can show what a later call puts there.
 */
export function release({ buffer }: Buffer): void {
  if (!lent.delete(buffer)) return;
  spares.push((buffer as ArrayBuffer).transfer());
  spares.sort((a, b) => a.byteLength - b.byteLength);
  keepAtMost(MAX_SPARES);
  clearTimeout(expiry);
  expiry = setTimeout(keepAtMost, KEEP_MS, 0).unref();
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
