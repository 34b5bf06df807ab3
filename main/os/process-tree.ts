import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { windowsProgram } from './windows';

/**
 * Set on everything that Gangway starts, and inherited. It finds a daemon that has left
 * its parent and its process group, which nothing else about the process would.
 */
export const MARK_VARIABLE = 'GANGWAY_RUN';

/** How the owner part of a mark begins for a terminal that the owner opened. */
export const OWNER_TERMINAL = 'own-terminal-';

/** Whether this process was started through Gangway, other than by the owner in a terminal of their own. */
export function isMarked(): boolean {
  return process.env[MARK_VARIABLE]?.includes(`:${OWNER_TERMINAL}`) === false;
}

export interface ProcessEntry {
  pid: number;
  ppid: number;
  group: number;
  mark: string;
}

const MARK = new RegExp(`(?:^|[\\0 ])${MARK_VARIABLE}=([^\\0 ]+)`);

export function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has just ended, or belongs to someone else.
    return '';
  }
}

interface Stat {
  name: string;
  ppid: number;
  group: number;
  /** The group that has its terminal's keyboard. */
  foregroundGroup: number;
}

/** Undefined for a process that has ended. */
export function readStat(pid: number | string): Stat | undefined {
  const stat = readProc(pid, 'stat');
  // The name may hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  const [state, ppid, group, , , foregroundGroup] = stat.slice(nameEnd + 2).split(' ');
  if (!state || state === 'Z') return undefined;
  const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
  return { name, ppid: Number(ppid), group: Number(group), foregroundGroup: Number(foregroundGroup) };
}

function fromProc(): ProcessEntry[] {
  return readdirSync('/proc').flatMap((pid) => {
    const stat = /^\d/.test(pid) ? readStat(pid) : undefined;
    if (!stat) return [];
    const mark = MARK.exec(readProc(pid, 'environ'))?.[1] ?? '';
    return [{ pid: Number(pid), ppid: stat.ppid, group: stat.group, mark }];
  });
}

function fromPs(): ProcessEntry[] {
  const withEnvironment = process.platform === 'darwin' ? '-E' : '-e';
  const columns = ['pid=', 'ppid=', 'pgid=', 'command='].flatMap((column) => ['-o', column]);
  const table = execFileSync('/bin/ps', ['-axww', withEnvironment, ...columns], {
    encoding: 'latin1',
    maxBuffer: Infinity,
  });
  return table
    .trim()
    .split('\n')
    .map((line) => {
      const [pid, ppid, group] = line.trim().split(/\s+/, 3);
      return { pid: Number(pid), ppid: Number(ppid), group: Number(group), mark: MARK.exec(line)?.[1] ?? '' };
    });
}

/** The live processes that `isRoot` picks, with all of their descendants. Empty on Windows. */
export function findTree(isRoot: (entry: ProcessEntry) => boolean): ProcessEntry[] {
  if (process.platform === 'win32') return [];
  const all = process.platform === 'linux' || process.platform === 'android' ? fromProc() : fromPs();
  const children = new Map<number, ProcessEntry[]>();
  for (const entry of all) {
    if (!children.get(entry.ppid)?.push(entry)) children.set(entry.ppid, [entry]);
  }
  const found = new Set(all.filter(isRoot));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** False when there is no such process or group (a negative `pid`) left to signal. */
export function trySignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function killGroup(leader: number): void {
  if (process.platform !== 'win32') return void trySignal(-leader, 'SIGKILL');
  spawnSync(windowsProgram('System32/taskkill.exe'), ['/pid', String(leader), '/t', '/f'], { windowsHide: true });
}

/** Kills what `findTree` finds. Each is stopped first, so that none can fork out of reach meanwhile. */
export function killTree(isRoot: (entry: ProcessEntry) => boolean): void {
  const stopped = new Set<number>();
  let known: number;
  do {
    known = stopped.size;
    for (const { pid } of findTree(isRoot)) if (!stopped.has(pid) && trySignal(pid, 'SIGSTOP')) stopped.add(pid);
  } while (stopped.size > known);
  for (const pid of stopped) trySignal(pid, 'SIGKILL');
}
