import { chmodSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { failure, messageOf } from '../../shared/rpc/errors';

export interface DataFolder {
  path: string;
  release(): void;
}

/**
 * Takes a data folder for this host alone. The lock is SQLite's, because the system
 * releases it however the process ends, which cannot be said of a file holding a pid.
 */
export function claimDataFolder(folder: string): DataFolder {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  const path = realpathSync.native(folder);
  const lock = new DatabaseSync(join(path, 'host.lock'));
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (!messageOf(error).includes('locked')) throw error;
    throw failure(
      'already_running',
      `Gangway is already running for ${path}. See "gangway status", or end it with "gangway stop".`,
    );
  }
  return { path, release: () => lock.close() };
}
