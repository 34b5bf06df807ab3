import { resolve } from 'node:path';
import type { z } from 'zod';
import type { RpcError } from '../../../shared/rpc/errors';
import { expandHome } from '../../os/folders';
import type { Manifest } from './manifest';
import { mistake } from './variables';

// The longest that a timer can wait.
const MAX_NUMBER = 2 ** 31 - 1;

/** Reads settings by type. An empty one counts as unset, and no message quotes a value, which may be a secret. */
export class Reader {
  readonly notes: string[] = [];
  private readonly asked = new Set<string>();

  constructor(readonly manifest: Manifest) {}

  mistake(name: string, problem: string): RpcError {
    return mistake(this.manifest.variables[name]?.origin ?? this.manifest.origin, `${name} ${problem}`);
  }

  isGiven(name: string): boolean {
    return name in this.manifest.variables;
  }

  text(name: string): string | undefined {
    this.asked.add(name);
    return this.manifest.variables[name]?.value.trim() || undefined;
  }

  required(name: string, meaning: string): string {
    const text = this.text(name);
    if (text === undefined) throw this.mistake(name, `must be set to ${meaning}.`);
    return text;
  }

  number(name: string, fallback: number, { min = 1, max = MAX_NUMBER } = {}): number {
    const text = this.text(name) ?? String(fallback);
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw this.mistake(name, `must be a whole number from ${min} to ${max}, in digits only.`);
  }

  choice<Value extends string>(name: string, values: readonly Value[]): Value | undefined {
    const text = this.text(name)?.toLowerCase();
    const value = values.find((known) => known.toLowerCase() === text);
    if (text !== undefined && !value) throw this.mistake(name, `must be one of ${values.join(', ')}.`);
    return value;
  }

  flag(name: string): boolean | undefined {
    const word = this.choice(name, ['true', 'false', 'yes', 'no', 'on', 'off', '1', '0']);
    return word && ['true', 'yes', 'on', '1'].includes(word);
  }

  /** Words set apart by commas, semicolons or spaces. A list from YAML arrives as JSON. */
  list(name: string): string[] {
    return [
      ...new Set(
        this.text(name)
          ?.toLowerCase()
          .replace(/^\["(.*)"\]$|^\[\]$/, '$1')
          .match(/[^\s,;"]+/g),
      ),
    ];
  }

  path(name: string, fallback: string): string {
    const typed = this.text(name) ?? fallback;
    // In double quotes, the \n of C:\new is a line break.
    if (/\p{Cc}/u.test(typed)) throw this.mistake(name, 'has a line break. Write a path with / or in single quotes.');
    return resolve(this.manifest.folder, expandHome(typed.replaceAll('\\', '/')));
  }

  url(name: string, schemes: readonly string[]): URL | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const url = URL.parse(text);
    if (!url || !schemes.includes(url.protocol.slice(0, -1)))
      throw this.mistake(name, `must be an address that starts with ${schemes.join(':// or ')}://.`);
    if (url.username || url.password || url.search) throw this.mistake(name, 'must hold no credentials and no query.');
    url.hash = '';
    return url;
  }

  json<Schema extends z.ZodType>(name: string, schema: Schema, shape: string): z.output<Schema> | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    try {
      return schema.parse(JSON.parse(text));
    } catch {
      throw this.mistake(name, `must be JSON of the form ${shape}.`);
    }
  }

  /** Those of `names` that were given and never asked for. */
  unread(names: RegExp): string[] {
    return Object.keys(this.manifest.variables).filter((name) => names.test(name) && !this.asked.has(name));
  }
}
