// A few megabytes of dropped buffers make V8 collect its whole heap, and fresh memory is slow to fill.
// Together those double the time of a call with a long text, so its memory goes on to the next.
import type { Soon } from '../../shared/soon';

const LARGE_BYTES = 64 * 1024;
const KEEP_MS = 2000;

const lent = new WeakSet<ArrayBufferLike>();
let spare: ArrayBuffer | undefined;
let expiry: NodeJS.Timeout | undefined;

function keep(memory: ArrayBuffer | undefined): void {
  // This frees it at once.
  spare?.transfer(0);
  spare = memory;
  clearTimeout(expiry);
  if (memory) expiry = setTimeout(keep, KEEP_MS, undefined).unref();
}

/** At least `size` bytes, uncleared. */
export function allocate(size: number): Buffer {
  if (size <= LARGE_BYTES) return Buffer.allocUnsafe(size);
  const memory = spare && spare.byteLength >= size ? spare : Buffer.allocUnsafeSlow(size).buffer;
  if (memory === spare) spare = undefined;
  lent.add(memory);
  return Buffer.from(memory);
}

/**
 * Takes back the memory behind a buffer, if `allocate` lent it. No read or write may be using it.
 * Every view of it is left empty, so that none can show what a later call puts there.
 */
export function release({ buffer }: Buffer): void {
  if (!lent.delete(buffer)) return;
  const memory = buffer as ArrayBuffer;
  if (memory.byteLength > (spare?.byteLength ?? 0)) keep(memory.transfer());
  else memory.transfer(0);
}

export function releaseAfter(lastUse: Soon<unknown>, bytes: Buffer): void {
  void Promise.resolve(lastUse).then(() => release(bytes));
}
