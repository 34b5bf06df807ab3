import { createRequire } from 'node:module';
import type * as Sqlite from '@photostructure/sqlite';
import { failure } from '../../shared/rpc/errors';

type Binding = typeof Sqlite.DatabaseSync;

/** Where the package has no binary (Termux, the BSDs, 32-bit Linux), a recent Node has the same API built in. */
export function loadSqlite(): Binding {
  try {
    return (createRequire(import.meta.url)('@photostructure/sqlite') as typeof Sqlite).DatabaseSync;
  } catch {
    const builtIn = (process.getBuiltinModule('node:sqlite') as typeof Sqlite | undefined)?.DatabaseSync;
    // Its last part that we need, `isTransaction`, came in the same release as `location`.
    if (builtIn && 'location' in builtIn.prototype) return builtIn;
    throw failure(
      'no_sqlite',
      'The SQLite package cannot be loaded on this system. Install Node 22.16 or later, which has its own.',
    );
  }
}
