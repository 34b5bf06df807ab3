import type { IOType } from 'node:child_process';
import { closeSync, openSync, readdirSync } from 'node:fs';
import { readProc } from '../process-tree';

type Stdio = (IOType | 'ipc' | number)[];

const CLOSE_ON_EXEC = 0o2_000_000;

/**
 * A child inherits every descriptor that is not marked otherwise, such as Chromium's or those of whatever started
 * Gangway, and each would be a way out of a sandbox. `start` gets `stdio` with /dev/null laid over them.
 */
export function withNoOtherDescriptors<Child>(stdio: Stdio, start: (stdio: Stdio) => Child): Child {
  const nothing = openSync('/dev/null', 'r');
  try {
    const covered = [...stdio];
    for (const fd of readdirSync('/proc/self/fd').map(Number)) {
      const flags = /^flags:\s*(\d+)/m.exec(readProc('self', `fdinfo/${fd}`))?.[1];
      if (flags && !(parseInt(flags, 8) & CLOSE_ON_EXEC)) covered[fd] ??= nothing;
    }
    return start(Array.from(covered, (each) => each ?? 'ignore'));
  } finally {
    closeSync(nothing);
  }
}
