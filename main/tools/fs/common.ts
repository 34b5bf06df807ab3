import { normalize } from 'node:path';
import { z } from 'zod';
import type { Place } from '../../core/workspace';
import { path } from '../params';

const ENCODINGS = ['utf8', 'utf16le', 'latin1', 'ascii', 'base64', 'base64url', 'hex'] as const;
const ALIASES: Record<string, string> = { ucs2: 'utf16le', binary: 'latin1', '': 'utf8' };

/** Any of Node's spellings of a Buffer encoding. */
export const encoding = z.preprocess((given) => {
  if (typeof given !== 'string') return given;
  const name = given.toLowerCase().replace('-', '');
  return ALIASES[name] ?? name;
}, z.enum(ENCODINGS));

export const filePath = path.min(1);

/** The workspace, unless another is named. */
export const folderPath = path.nullish().transform((named) => named || '.');

/** The path as the agent spelled it, unless the name on disk only looks like that. */
export function reported(named: string, place: Place): string {
  return /^[!-~]*$/.test(named) || place.path.endsWith(normalize(named)) ? named : place.shown;
}

/** What goes before the names below a folder, to make them paths that other calls accept. */
export function prefixOf({ shown }: Place): string {
  return shown === '.' ? '' : `${shown}/`;
}
