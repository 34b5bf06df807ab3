import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { builtFile, INSTALL_FOLDER } from '../folders';

export const HELPER_FLAGS = { ownNetwork: '--own-network' } as const;

/** Asks the helper for a connection to a port in the sandbox. It answers with `id` and, if it got one, the socket. */
export interface PortRequest {
  id: number;
  port: number;
}

export function helperCommand(id: string): string[] {
  return [process.execPath, builtFile('main', 'sandbox.js'), id];
}

function ptyFolder(): string[] {
  try {
    return [dirname(createRequire(import.meta.url).resolve('node-pty/package.json'))];
  } catch {
    // It is optional. Only terminals need it.
    return [];
  }
}

/** None of the host's own variables, which any command could read back from the helper's process. */
export function helperEnvironment(): Record<string, string> {
  return {
    ELECTRON_RUN_AS_NODE: '1',
    PATH: '/usr/bin:/bin:/run/current-system/sw/bin',
    // The sandbox has node-pty at its real path, but not the links that lead there, as pnpm makes them.
    NODE_PATH: ptyFolder().map(dirname).join(),
  };
}

/** What the helper must be able to read in order to run. */
export function helperFiles(): string[] {
  const program = realpathSync(process.execPath);
  // Electron needs the libraries beside it, which on macOS are two folders up in the app's bundle.
  const runtime = process.versions.electron
    ? [process.platform === 'darwin' ? join(program, '../..') : dirname(program)]
    : [program, join(program, '../../lib')];
  const code = INSTALL_FOLDER.endsWith('.asar')
    ? [dirname(INSTALL_FOLDER)]
    : [builtFile(), join(INSTALL_FOLDER, 'package.json'), ...ptyFolder()];
  return [...runtime, ...code].filter((path) => existsSync(path));
}
