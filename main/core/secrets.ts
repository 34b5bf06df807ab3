import { credentialIn } from './credentials';

// Shorter values, plain words and paths turn up in ordinary text, which masking them would corrupt.
const MIN_LENGTH = 8;
const ORDINARY = /^([a-z]{1,15}|[A-Z]{1,15}|\d{1,11}|(\/[\w.-]+)+\/?|[.~]\/.*|https?:\/\/[\w.:-]+\/?)$/;

/** Knows the secret values that Gangway has come across, and masks them in results and the log. */
export class Secrets {
  /** From each value to the text that stands for it, longest first so that no value shows around a shorter one. */
  private masks: [value: string, mask: string][] = [];

  /** Remembers whichever of these variables hold credentials. */
  learn(variables: Readonly<Record<string, string | undefined>>): void {
    for (const [name, value] of Object.entries(variables)) {
      const secret = value && credentialIn(name, value);
      if (secret && secret.length >= MIN_LENGTH && !ORDINARY.test(secret)) this.add(name, secret);
    }
  }

  add(name: string, value: string): void {
    if (this.masks.some(([known]) => known === value)) return;
    this.masks = [...this.masks, [value, `[secret:${name}]`] satisfies [string, string]].sort(
      ([a], [b]) => b.length - a.length,
    );
  }

  maskText(text: string): string {
    for (const [value, mask] of this.masks) {
      if (text.length >= value.length && text.includes(value)) text = text.replaceAll(value, () => mask);
    }
    return text;
  }

  /** Masks every string in a JSON value, which it leaves untouched: whatever changes is a copy. */
  mask<Value>(value: Value): Value {
    if (this.masks.length === 0) return value;
    if (typeof value === 'string') return this.maskText(value) as Value;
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
    return text.includes('[secret:') ? this.masks.find(([, mask]) => text.includes(mask))?.[1] : undefined;
  }
}
