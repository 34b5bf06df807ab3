import type { Readable } from 'node:stream';

/** Only a line feed ends a line. Node's readline also breaks at U+2028, which JSON may hold as it is. */
export function splitLines(input: Readable, onLine: (line: string) => void): void {
  let unfinished = '';
  input.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  });
  input.on('end', () => unfinished && onLine(unfinished));
}
