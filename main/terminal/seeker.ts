// oxlint-disable no-control-regex
import { stripVTControlCharacters } from 'node:util';

// Node leaves in a window title that has spaces, and shells put the command line there.
const UNSHOWN = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\r/g;

/** Looks for any of some literal texts in a stream, whatever its colours and however it was cut into pieces. */
export class Seeker {
  private readonly overlap: number;
  /** The end of the text so far, with which a match may yet begin. */
  tail = '';

  constructor(private readonly literals: readonly string[]) {
    this.overlap = Math.max(...literals.map(({ length }) => length));
  }

  /** Gives the first literal to end in this piece, and the text that follows it. */
  feed(piece: string): { matched: string; rest: string } | undefined {
    const text = this.tail + stripVTControlCharacters(piece.replace(UNSHOWN, ''));
    this.tail = text.slice(-this.overlap);
    const found = this.literals.flatMap((matched) => {
      const at = text.indexOf(matched);
      return at < 0 ? [] : [{ matched, end: at + matched.length }];
    });
    const [first] = found.sort((a, b) => a.end - b.end);
    return first && { matched: first.matched, rest: text.slice(first.end) };
  }
}
