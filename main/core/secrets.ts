import { clip } from '../../shared/model/text';
import { credentialIn } from './credentials';
import { literalPattern } from './text/glob';
import { LongText } from './text/long-text';

// Shorter values, plain words and paths turn up in ordinary text, which masking them would corrupt.
const MIN_LENGTH = 8;
const ORDINARY = /^([a-z]{1,15}|[A-Z]{1,15}|\d{1,11}|(\/[\w.-]+)+\/?|[.~]\/.*|https?:\/\/[\w.:-]+\/?)$/;

// In a .env file a long run of mixed letters and digits is a key, whatever its variable is called.
const LONG_RUN = /[a-z\d]{16,}/gi;
// One pattern for all values wins on the many short strings of a listing, and a search per value on long text.
const SHORT_TEXT = 256;

function looksRandom(value: string): boolean {
  return value.match(LONG_RUN)?.some((run) => /\d/.test(run) && /[a-z]/i.test(run)) ?? false;
}

/** Knows the secret values that Gangway has come across, and masks them in results and the log. */
export class Secrets {
  /** From each value to the text that stands for it. */
  private readonly masks = new Map<string, string>();
  private anyValue: RegExp | undefined;

  /** Remembers whichever of these variables hold credentials. */
  learn(variables: Readonly<Record<string, string | undefined>>): void {
    for (const [name, value] of Object.entries(variables)) {
      const secret = value && credentialIn(name, value);
      if (secret && secret.length >= MIN_LENGTH && !ORDINARY.test(secret)) this.add(name, secret);
    }
  }

  learnFromFile(variables: Readonly<Record<string, string>>): void {
    this.learn(variables);
    for (const [name, value] of Object.entries(variables)) {
      if (!credentialIn(name, value) && looksRandom(value) && !ORDINARY.test(value)) this.add(name, value);
      // A key of several lines comes back one line at a time from a search or a diff.
      const lines = value.includes('\n') ? value.split(/\r?\n/) : [];
      for (const line of lines) if (looksRandom(line)) this.add(name, line);
    }
  }

  add(name: string, value: string): void {
    if (!value || this.masks.has(value)) return;
    this.masks.set(value, `[secret:${name}]`);
    this.anyValue = undefined;
  }

  /** For a token that has expired, so that a long run of them does not slow masking down. */
  forget(value: string): void {
    if (this.masks.delete(value)) this.anyValue = undefined;
  }

  maskText(text: string): string {
    if (this.masks.size === 0) return text;
    if (text.length > SHORT_TEXT && !this.anyIn(text)) return text;
    return text.replace(this.pattern, (value) => this.masks.get(value) ?? '');
  }

  /** As `clip(maskText(text), length)`, but it reads only as far as it must. Clipping first could leave a part of a secret. */
  clip(text: string, length: number): string {
    if (this.masks.size === 0 || text.length <= length) return clip(this.maskText(text), length);
    const longest = this.masks.keys().reduce((most, value) => Math.max(most, value.length), 0);
    let shown = '';
    for (let at = 0; shown.length <= length && at < text.length;) {
      // Far enough to hold the whole of any value that starts in what is left to show.
      const ahead = text.slice(at, at + length - shown.length + longest + 1);
      const [found] = ahead.matchAll(this.pattern);
      shown += found ? ahead.slice(0, found.index) + this.masks.get(found[0]) : ahead;
      at += found ? found.index + found[0].length : ahead.length;
    }
    return clip(shown, length);
  }

  /** Masks every string in a JSON value, which it leaves untouched: whatever changes is a copy. */
  mask<Value>(value: Value): Value {
    if (this.masks.size === 0) return value;
    if (typeof value === 'string') return this.maskText(value) as Value;
    if (value instanceof LongText) return this.anyIn(value.bytes) ? (this.maskText(value.toString()) as Value) : value;
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
    let copy: Value | undefined;
    for (const key of Object.keys(value) as (keyof Value)[]) {
      const masked = this.mask(value[key]);
      if (masked !== value[key]) (copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Value)[key] = masked;
    }
    return copy ?? value;
  }

  /** The mask that `text` holds, if any. Written to a file, it would replace the real value. */
  findMask(text: string): string | undefined {
    return text.includes('[secret:') ? [...this.masks.values()].find((mask) => text.includes(mask)) : undefined;
  }

  /** Longest first, so that no value shows around a shorter one. */
  private get pattern(): RegExp {
    return (this.anyValue ??= new RegExp(
      [...this.masks.keys()]
        .sort((a, b) => b.length - a.length)
        .map((value) => literalPattern(value))
        .join('|'),
      'g',
    ));
  }

  private anyIn(text: string | Buffer): boolean {
    return this.masks.keys().some((value) => text.includes(value));
  }
}
