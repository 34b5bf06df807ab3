import type { Readable } from 'node:stream';

const LINE_FEED = 0x0a;

/**
 * Gives a function that takes a stream's chunks, and says how many bytes still wait for their line's end.
 * Only a line feed ends a line. Node's readline also breaks at U+2028, which JSON may hold as it is.
 */
export function lineSplitter(onLine: (line: Buffer) => void): (chunk: Buffer) => number {
  let unfinished: Buffer[] = [];
  let held = 0;
  return (chunk) => {
    let start = 0;
    for (let end; start < chunk.length && (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      const last = chunk.subarray(start, end);
      const line = held > 0 ? Buffer.concat([...unfinished, last]) : last;
      unfinished = [];
      held = 0;
      onLine(line);
    }
    if (start < chunk.length) unfinished.push(chunk.subarray(start));
    return (held += chunk.length - start);
  };
}

/** As text. The last line needs no line feed. */
export function splitLines(input: Readable, onLine: (line: string) => void): void {
  const take = lineSplitter((line) => onLine(line.toString()));
  let held = 0;
  input.on('data', (chunk: Buffer) => (held = take(chunk)));
  input.on('end', () => held > 0 && take(Buffer.of(LINE_FEED)));
}
