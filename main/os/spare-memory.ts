// A few megabytes of dropped buffers make V8 collect its whole heap, and fresh memory is slow to fill.
// Together those double the time of a call with a long result, so its memory goes on to the next.

const LARGE_BYTES = 64 * 1024;

const lent = new WeakSet<ArrayBufferLike>();
/** Weak, so that an idle host gives it up. */
let spare: WeakRef<ArrayBuffer> | undefined;

/** At least `size` bytes, uncleared. */
export function allocate(size: number): Buffer {
  if (size <= LARGE_BYTES) return Buffer.allocUnsafe(size);
  let memory = spare?.deref();
  if (memory && memory.byteLength >= size) spare = undefined;
  else memory = Buffer.allocUnsafeSlow(size).buffer;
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
  if (memory.byteLength > (spare?.deref()?.byteLength ?? 0)) spare = new WeakRef(memory.transfer());
  else memory.transfer(0);
}
