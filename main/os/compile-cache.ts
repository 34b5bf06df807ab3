import { rmSync, statSync } from 'node:fs';
// By name it would not even link on an old Node, which is to be told that it is too old.
import module from 'node:module';
import { join } from 'node:path';

const KEPT_MS = 30 * 24 * 3_600_000;

/** Windows has no such modes, and closes a user's own folders by itself. */
function isPrivate(folder: string): boolean {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return !!stats && (!process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0));
}

/** Node never removes what it compiled for an earlier Gangway, or under an earlier Node. */
function clearIfOld(cache: string): void {
  try {
    if (Date.now() - statSync(cache).mtimeMs > KEPT_MS) rmSync(cache, { recursive: true });
  } catch {
    // There is none yet, or another process is clearing it.
  }
}

/**
 * What this process loads from now on is compiled only once. Whoever can write the cache can run code as the host, so it
 * lies in the data folder, once a host has closed that, and not in Node's default, the temporary one.
 */
export function cacheCompiledCode(dataFolder: string): void {
  if (!isPrivate(dataFolder)) return;
  const cache = join(dataFolder, 'compiled');
  clearIfOld(cache);
  module.enableCompileCache(cache);
}
