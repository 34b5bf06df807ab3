import { randomUUID } from 'node:crypto';

// Of a long write the log keeps only the length, so each of those gets a different one.
const SHORT = 500;
let longOnes = 0;

/** A file's whole text follows from its first line, so a torn or mixed one shows. */
export function textFor(label) {
  return ''.padEnd(Number(label.split(' ')[1]), `${label}\n`);
}

export function newVersion(bytes = 200) {
  return textFor(`${randomUUID()} ${bytes > SHORT ? bytes + ++longOnes : Math.max(bytes, 50)}`);
}

export function labelOf(text) {
  return text.slice(0, text.indexOf('\n'));
}
