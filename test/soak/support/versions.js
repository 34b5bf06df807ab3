import { randomUUID } from 'node:crypto';

/** A file's whole text follows from its first line, so a torn or mixed one shows. */
export function textFor(label) {
  return `${label}\n`.repeat(Number(label.split(' ')[1]));
}

export function newVersion(bytes = 200) {
  return textFor(`${randomUUID()} ${Math.ceil(bytes / 40)}`);
}

export function labelOf(text) {
  return text.slice(0, text.indexOf('\n'));
}
