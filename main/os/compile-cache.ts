import { existsSync } from 'node:fs';
// By name it would not even link on an old Node, which is to be told that it is too old.
import module from 'node:module';
import { join } from 'node:path';

/**
 * What this process loads from now on is compiled only once. Whoever can write the cache can run code as the host, so it
 * lies in the data folder and not in Node's default, the temporary one.
 */
export function cacheCompiledCode(dataFolder: string): void {
  // Only a host may make that folder, since it also closes it to other accounts.
  if (existsSync(dataFolder)) module.enableCompileCache(join(dataFolder, 'compiled'));
}
