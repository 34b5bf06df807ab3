import { builtFile } from './folders';

export interface Invocation {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** How to run this installation's command line, whatever is on PATH. In the tray app the executable is Electron. */
export function cliInvocation(...args: string[]): Invocation {
  return {
    command: process.execPath,
    args: [builtFile('main', 'cli.js'), ...args],
    env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {},
  };
}
