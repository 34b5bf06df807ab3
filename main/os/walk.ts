import type { Dirent } from 'node:fs';
import { sep } from 'node:path';
import { diskAt } from './disk';
import { isMissing } from './errno';
import { Pace } from './pace';

/** `inner` is the entry's folder below the root: empty, or ending in `/`. Entries of the root have depth 0. */
export type Visitor = (entry: Dirent, inner: string, depth: number) => 'enter' | 'pass' | 'stop';

export interface Walked {
  /** The visitor ended the walk. */
  stopped: boolean;
  /** Folders that could not be listed, relative to the root. */
  unreadable: string[];
}

interface Level {
  inner: string;
  entries: Dirent[];
  next: number;
}

/** Visits a tree depth first, without following links or holding up the host. */
export async function walk(root: string, visit: Visitor, signal?: AbortSignal): Promise<Walked> {
  const pace = new Pace(signal);
  const base = root.endsWith(sep) ? root : root + sep;
  const unreadable: string[] = [];
  const levels: Level[] = [{ inner: '', entries: await diskAt(root).readdir(root), next: 0 }];
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    const entry = level.entries[level.next++];
    if (!entry) {
      levels.pop();
      continue;
    }
    const step = visit(entry, level.inner, levels.length - 1);
    if (step === 'stop') return { stopped: true, unreadable };
    if (step === 'pass' || !entry.isDirectory()) continue;
    if (pace.due) await pace.rest();
    const inner = level.inner + entry.name;
    try {
      levels.push({ inner: `${inner}/`, entries: await diskAt(base + inner).readdir(base + inner), next: 0 });
    } catch (error) {
      if (!isMissing(error)) unreadable.push(inner);
    }
  }
  return { stopped: false, unreadable };
}
