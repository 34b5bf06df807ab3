import { renderUnicodeCompact } from 'uqr';

/** Light blocks on black whatever the terminal's theme, so that a camera sees dark marks on a light ground. */
export function qrLines(text: string): string[] {
  const lines = renderUnicodeCompact(text, { border: 2 }).split('\n');
  return process.stdout.isTTY ? lines.map((line) => `\u001B[97;40m${line}\u001B[0m`) : lines;
}
