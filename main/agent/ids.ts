import { randomBytes } from 'node:crypto';

let last = 0;

/** A prefix and 26 characters, as opencode's ids have. They sort in the order that they were made. */
export function newId(prefix: 'ses' | 'msg' | 'prt' | 'call'): string {
  last = Math.max(last + 1, Date.now() * 64);
  return `${prefix}_${last.toString(16).padStart(12, '0')}${randomBytes(7).toString('hex')}`;
}
