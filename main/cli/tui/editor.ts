import type { Key } from 'node:readline';
import type { Editor } from './store';

type Line = Pick<Editor, 'before' | 'after'>;

const graphemes = new Intl.Segmenter();

function lastOf(text: string): string {
  return graphemes.segment(text).containing(text.length - 1)?.segment ?? '';
}

export function firstOf(text: string): string {
  return graphemes.segment(text).containing(0)?.segment ?? '';
}

function withoutLast(text: string): string {
  return text.slice(0, text.length - lastOf(text).length);
}

/** The line after one key. Keys that mean nothing to a line leave it as it was. */
export function editLine({ before, after }: Line, { name, ctrl, meta, sequence = '' }: Key): Line {
  switch (ctrl ? `ctrl-${name}` : name) {
    case 'backspace':
      return { before: withoutLast(before), after };
    case 'delete':
      return { before, after: after.slice(firstOf(after).length) };
    case 'left':
      return { before: withoutLast(before), after: lastOf(before) + after };
    case 'right':
      return { before: before + firstOf(after), after: after.slice(firstOf(after).length) };
    case 'home':
    case 'ctrl-a':
      return { before: '', after: before + after };
    case 'end':
    case 'ctrl-e':
      return { before: before + after, after: '' };
    case 'ctrl-u':
      return { before: '', after };
    case 'ctrl-w':
      return { before: before.slice(0, before.trimEnd().lastIndexOf(' ') + 1), after };
    default:
      return { before: ctrl || meta || /\p{Cc}/u.test(sequence) ? before : before + sequence, after };
  }
}
