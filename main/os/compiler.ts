// Settings for V8. They hold for the whole process, so the library leaves them alone.
import { existsSync } from 'node:fs';
import module from 'node:module';
import { join } from 'node:path';

// Until then it would spend time on code that runs once, and a changed flag voids Node's cache of its own code.
const STARTED_MS = 500;

/**
 * Node 20 optimises a function after some thousands of calls, which is a day's work for an agent. This makes it some
 * hundreds. Later versions have a quicker compiler for that.
 */
export function optimiseSooner(): void {
  if (process.versions.v8.startsWith('11.'))
    setTimeout(
      () => process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=10000'),
      STARTED_MS,
    ).unref();
}

/**
 * From Node 22.8 on, what is loaded after this is compiled only once. Whoever can write the cache can run code as the
 * host, so it lies in the data folder and not in Node's default, the temporary one.
 */
export function cacheCompiledCode(dataFolder: string): void {
  // Only a host may make that folder, since it also closes it to other accounts.
  if (!existsSync(dataFolder)) return;
  (module as { enableCompileCache?(folder: string): void }).enableCompileCache?.(join(dataFolder, 'compiled'));
}
