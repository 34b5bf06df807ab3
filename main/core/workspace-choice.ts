import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { failure } from '../../shared/rpc/errors';
import { isMissing } from '../os/errno';
import { expandHome, INSTALL_FOLDER, isWithin } from '../os/folders';

/** The real path of a folder that the owner named for agents to work in. */
export function checkFolder(named: string, dataFolder: string): string {
  const path = resolve(expandHome(named));
  let real: string;
  try {
    real = realpathSync.native(path);
  } catch (error) {
    if (!isMissing(error)) throw error;
    throw failure('not_found', `The folder ${path} does not exist. Create it, or choose another.`);
  }
  if (!statSync(real).isDirectory()) throw failure('not_directory', `${path} is a file. Choose a folder.`);
  if (isWithin(dataFolder, real)) throw failure('data_folder', `${path} is Gangway's own data folder. Choose another.`);
  return real;
}

/** Nobody means to hand over one of these merely by starting Gangway there. */
export function isTooBroad(folder: string, dataFolder: string): boolean {
  const real = realpathSync.native(folder);
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir();
  return dirname(real) === real || isWithin(real, home) || isWithin(INSTALL_FOLDER, real) || isWithin(dataFolder, real);
}

export function fallbackWorkspace(): string {
  const folder = join(homedir(), 'Gangway');
  mkdirSync(folder, { recursive: true });
  return realpathSync.native(folder);
}
