import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { failure, type RpcError } from '../../../shared/rpc/errors';
import { textOf } from '../../core/text/encoding';
import { toRpcError } from '../../os/errno';

/** Each value keeps its `origin`, so that a mistake can be traced through the layers. */
export type Variables = Record<string, { value: string; origin: string }>;

export const OUR_NAMES: RegExp = /^((WORKER|PROVIDER|AI_HARNESS|OPENROUTER)_\w+|HOST|PORT)$/i;

const MAX_FILE_BYTES = 1024 * 1024;

export function mistake(origin: string, problem: string): RpcError {
  return failure('bad_worker_config', `${origin}: ${problem}`);
}

export function readConfigFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw toRpcError(error, path);
  }
  if (bytes.length > MAX_FILE_BYTES) throw mistake(path, 'it is larger than 1 MiB.');
  return textOf(bytes).replace(/\r\n?/g, '\n');
}

export function fromShell(env: Readonly<Record<string, string | undefined>>): Variables {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, { value, origin: 'The environment' }]],
    ),
  );
}

/** In a file, the worker's own settings may be in any letter case. */
export function fromEntries(entries: [string, string][], origin: string): Variables {
  return Object.fromEntries(
    entries.map(([name, value]) => {
      if (value.includes('\uFFFD')) throw mistake(origin, `${name} is not valid UTF-8. Save the file as UTF-8.`);
      return [OUR_NAMES.test(name) ? name.toUpperCase() : name, { value, origin }];
    }),
  );
}

/** The parser passes over what it does not understand, which for `WORKER_TOOLS` would mean more tools than were meant. */
export function parseEnvText(text: string, origin: string): Variables {
  const values = parse(text);
  const valueLines = new Set(Object.values(values).flatMap((value) => value.split('\n').slice(1)));
  for (const [index, line] of text.split('\n').entries()) {
    const name = /^\s*(?:(?:export|set)\s+)?(\w+)/i.exec(line)?.[1] ?? '';
    if (!OUR_NAMES.test(name) || valueLines.has(line) || valueLines.has(line.trimEnd().slice(0, -1))) continue;
    const value = values[name];
    const place = `${origin}, line ${index + 1}`;
    if (value === undefined) throw mistake(place, `${name} must be written as ${name}=value.`);
    if (/^(["'])(?!.*\1)/s.test(value)) throw mistake(place, `the quote in ${name} is never closed.`);
    if (/^[“‘].*[”’]$/s.test(value)) throw mistake(place, `${name} has curly quotes. Use straight ones.`);
  }
  return fromEntries(Object.entries(values), origin);
}
