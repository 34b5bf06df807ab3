import { isUtf8 } from 'node:buffer';
import type { Soon } from '../../../shared/soon';
import { releaseAfter } from '../../os/spare-memory';
import { utf8Boundary } from './encoding';

// Strings of up to this size are collected cheaply, so only a text of more than one piece is long.
const PIECE_BYTES = 64 * 1024;

/** A result's text that is still valid UTF-8, since a socket does not need it as one string. */
export class LongText {
  /** Settles when whatever else reads the bytes has finished. */
  sharedUntil: Soon<unknown>;

  private constructor(readonly bytes: Buffer) {}

  /** Stands for `bytes.toString()`. */
  static of(bytes: Buffer): string | LongText {
    return bytes.length > PIECE_BYTES && isUtf8(bytes) ? new LongText(bytes) : bytes.toString();
  }

  *pieces(): Generator<string> {
    const { bytes } = this;
    for (let at = 0; at < bytes.length;) yield bytes.toString('utf8', at, (at = utf8Boundary(bytes, at + PIECE_BYTES)));
  }

  toString(): string {
    return this.bytes.toString();
  }

  toJSON(): string {
    return this.toString();
  }

  /** Gives up its memory, once it has been copied to where it was going. */
  release(): void {
    releaseAfter(this.sharedUntil, this.bytes);
  }
}

/** They are among a result's own fields, and never further down. */
export function longTextsIn(result: unknown): LongText[] {
  if (typeof result !== 'object' || result === null) return [];
  return Object.values(result).filter((field) => field instanceof LongText);
}

/** The result with strings in place of its long texts, which are released. */
export function withStrings(result: unknown): unknown {
  const texts = longTextsIn(result);
  if (texts.length === 0) return result;
  const fields = Object.entries(result as object).map(([name, field]) => [
    name,
    field instanceof LongText ? field.toString() : field,
  ]);
  for (const text of texts) text.release();
  return Object.fromEntries(fields);
}

/** As `slice(-length)` of the string. */
export function endOf(text: string | LongText, length: number): string {
  // A string's unit takes up to three bytes, and so does what is left of a character that the cut goes through.
  return (text instanceof LongText ? text.bytes.subarray(-3 * (length + 1)).toString() : text).slice(-length);
}
