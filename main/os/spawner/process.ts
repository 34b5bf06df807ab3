import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { killGroup, killTree, MARK_VARIABLE } from '../process-tree';
import { Daemons } from './daemons';
import { readEnd, takePipe } from './pipes';
import { type Exit, type LaunchSpec, markPrefix } from './protocol';

/** Given by the host, which uses it to find this spawner's processes even after it has died. */
export const SPAWNER_ID: string = process.argv[2] ?? '';

export interface Started {
  /** Undefined if it could not start. */
  pid: Promise<number | undefined>;
  exited: Promise<Omit<Exit, 'lingering'>>;
  input?: Writable | null;
  /** Standard output, then standard error. */
  outputs: Readable[];
  /** Whether it has left a process that is out of its group. */
  hasDaemons(): boolean;
  /** Ends it and all that it started. */
  kill(): void;
}

let count = 0;

export function nextMark(owner: string): string {
  return markPrefix(SPAWNER_ID, owner) + ++count;
}

/** For a process that may start anything, and leads its own group. */
export function controls(leader: number | undefined, mark: string): Pick<Started, 'hasDaemons' | 'kill'> {
  const daemons = leader === undefined ? undefined : new Daemons(mark, leader);
  return {
    hasDaemons: () => daemons?.anyAlive() ?? false,
    kill() {
      if (leader === undefined) return;
      killTree((entry) => entry.group === leader || entry.mark === mark);
      killGroup(leader);
    },
  };
}

/** Starts a process as the leader of its own session, marked as its owner's. A shell may start anything. */
export function startProcess(file: string, args: string[], spec: LaunchSpec, mark = nextMark(spec.owner)): Started {
  const isShell = 'command' in spec;
  const pipes = isShell && process.platform === 'linux' ? [takePipe(), takePipe()] : [];
  const ownOutputs = pipes.map(readEnd);
  try {
    const child = spawn(file, args, {
      cwd: spec.cwd,
      env: { ...spec.env, [MARK_VARIABLE]: mark },
      stdio: [
        isShell || spec.openInput || spec.stdin !== undefined ? 'pipe' : 'ignore',
        pipes[0]?.write ?? 'pipe',
        pipes[1]?.write ?? 'pipe',
      ],
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    // A program need not read its input.
    child.stdin?.on('error', () => {});
    const { pid } = child;
    return {
      pid: Promise.resolve(pid),
      exited: once(child, 'exit').then(([exitCode, signal]) => ({ exitCode, signal })),
      input: child.stdin,
      outputs: [...ownOutputs, child.stdout, child.stderr].filter((output) => output !== null),
      ...controls(pid, mark),
      ...(!isShell && { kill: () => pid !== undefined && killGroup(pid) }),
    };
  } finally {
    for (const { write } of pipes) closeSync(write);
  }
}
