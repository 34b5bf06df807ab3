import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { failure } from '../../../shared/rpc/errors';
import { SYSTEM_PATH } from '../../os/system-program';

/** The ripgrep that came with Gangway or, on a system for which there is none, the system's own. */
export async function findRipgrep(): Promise<string> {
  try {
    const { rgPath } = await import('@vscode/ripgrep');
    // A program cannot be started from inside the packaged app's archive.
    return rgPath.replace(/\.asar([\\/])/, '.asar.unpacked$1');
  } catch {
    const places = process.platform === 'win32' ? [] : SYSTEM_PATH.split(':');
    const found = places.map((folder) => join(folder, 'rg')).find((path) => existsSync(path));
    if (found) return found;
    throw failure('no_ripgrep', "Searching in files needs ripgrep. Install it with the system's package manager.");
  }
}
