import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL_FOLDER } from './folders';

/** Whether this runs from an installer's app, and not from an npm package or a checkout. */
export const IS_PACKAGED_APP: boolean = INSTALL_FOLDER.endsWith('.asar');

/** The address that this build was told to ask for updates. Without one, nothing is ever asked. */
export function updateFeed(): string | undefined {
  return (JSON.parse(readFileSync(join(INSTALL_FOLDER, 'package.json'), 'utf8')) as { updateFeed?: string }).updateFeed;
}

/** The prefix of the `npm install --global` that put this here. Undefined for any other installation. */
export function npmPrefix(): string | undefined {
  const [up, command] = process.platform === 'win32' ? ['../..', 'gangway.cmd'] : ['../../..', 'bin/gangway'];
  const prefix = join(INSTALL_FOLDER, up);
  return existsSync(join(prefix, command)) ? prefix : undefined;
}
