import type { Writable } from 'node:stream';

/** What is written from now until the next tick leaves together, and so wakes the reader once. */
export function gather(stream: Writable): Writable {
  if (stream.writableCorked > 0) return stream;
  stream.cork();
  process.nextTick(() => stream.uncork());
  return stream;
}
