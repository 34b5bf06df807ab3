import type { Stats } from 'node:fs';
import { basename } from 'node:path';

/** What a path holds, in enough detail to put it back. It is stored, and compared, as one string. */
export interface Version {
  /** Of a `cache` folder and an `unkept` file there is no copy. */
  kind: 'file' | 'dir' | 'link' | 'cache' | 'unkept';
  mode: number;
  size: number;
  /** A file's chunks, a link's target, or what tells a thing with no copy apart after a move. */
  content: string;
}

const CACHE_NAMES = `node_modules .pnpm-store .next .nuxt .turbo .parcel-cache .svelte-kit .gradle target/debug target/release
  .venv site-packages __pycache__ .mypy_cache .pytest_cache .ruff_cache .tox`;
const CACHE = new RegExp(
  `[\\\\/](${CACHE_NAMES.split(/\s+/).join('|').replaceAll('.', '\\.').replaceAll('/', '[\\\\/]')})([\\\\/]|$)`,
);
const IN_REPOSITORY = /^.*?[\\/]\.git(?=[\\/]|$)/;

/** The `.git` folder that a path is or lies in. */
export function repositoryOf(path: string): string | undefined {
  return IN_REPOSITORY.exec(path)?.[0];
}

/** Whether a path is, or lies in, a folder that tools fill again by themselves. Only names below `root` count. */
export function cachePosition(path: string, root: string): 'top' | 'inside' | undefined {
  const inner = path.slice(root.length);
  const found = CACHE.exec(inner);
  if (!found || basename(root) === '.git' || repositoryOf(inner.slice(0, found.index + 1))) return undefined;
  return found[2] ? 'inside' : 'top';
}

export function spell(kind: Version['kind'], stats: Stats, content = ''): string {
  const mode = kind === 'link' || kind === 'cache' ? 0 : stats.mode & 0o7777;
  return `${kind}:${mode}:${kind === 'file' || kind === 'unkept' ? stats.size : 0}:${content}`;
}

export function parse(spelled: string): Version {
  const [kind = '', mode = '', size = ''] = spelled.split(':', 3);
  const content = spelled.slice(kind.length + mode.length + size.length + 3);
  return { kind: kind as Version['kind'], mode: Number(mode), size: Number(size), content };
}

export function isFolder(spelled: string | null): boolean {
  return spelled?.startsWith('dir:') ?? false;
}

export function isCache(spelled: string | null): boolean {
  return spelled?.startsWith('cache:') ?? false;
}

export function hasNoCopy(spelled: string | null): boolean {
  return isCache(spelled) || (spelled?.startsWith('unkept:') ?? false);
}

export function parseStamp(stamp: string): Pick<Stats, 'size' | 'mtimeMs'> {
  const [, size, , mtimeMs] = stamp.split(':');
  return { size: Number(size), mtimeMs: Number(mtimeMs) };
}

/** Differs once a path has been touched, unless the clock has not moved on in between. */
export function stampOf({ ino, size, mode, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mode}:${mtimeMs}:${ctimeMs}`;
}
