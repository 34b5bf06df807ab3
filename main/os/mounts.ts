import { readFileSync } from 'node:fs';
import { isWithin } from './folders';

// File systems whose answers come from another machine or program, and so may never come.
const SLOW_TYPE = /^(nfs|cifs|smb|fuse|9p|ceph|afs|lustre|autofs|virtiofs|vboxsf|drvfs)/;
// Mounts change rarely, and reading their table costs more than the file calls that it guards.
const REFRESH_MS = 2000;

let slowMounts: string[] = [];
let readAt = -Infinity;

export function slowMountsIn(mountTable: string): string[] {
  return mountTable
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, , type]) => SLOW_TYPE.test(type ?? ''))
    .map(([, point = '']) =>
      point.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
    );
}

/** Whether a call on `path` might block for long. Judged without touching the path itself. */
export function mayBeSlow(path: string): boolean {
  if (process.platform === 'win32') return !path.toUpperCase().startsWith(process.env.SystemDrive ?? 'C:');
  if (process.platform === 'darwin')
    return /^\/(Volumes|net)\/|\/Library\/(CloudStorage|Mobile Documents)\//.test(path);
  if (process.platform !== 'linux') return true;
  if (performance.now() - readAt > REFRESH_MS) {
    slowMounts = slowMountsIn(readFileSync('/proc/self/mounts', 'utf8'));
    readAt = performance.now();
  }
  return slowMounts.some((mount) => isWithin(mount, path));
}
