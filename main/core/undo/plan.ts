import { dirname, join } from 'node:path';
import type { Conflict, Obstacle } from '../../../shared/model/undo';
import { isWithin } from '../../os/folders';
import type { ChangeRow, FileRow, UndoStore } from '../../store/undo';
import { hasNoCopy, isCache, isFolder, parse, repositoryOf } from './version';

/** What undoing some changes takes at one path. */
export interface Step {
  path: string;
  changes: ChangeRow[];
  /** The mirror's row, which has just been brought up to date. */
  found: FileRow | undefined;
  from: string | null;
  to: string | null;
  /** There is no copy of `to`, but the thing itself now lies at this other path. */
  moveFrom?: string;
  /** Nothing is to be done here: it is as it was, another step moves it, or it is better left. */
  idle?: boolean;
  conflict?: Conflict;
  obstacle?: Obstacle;
  /** It is part of a repository that has a conflict elsewhere, and half a repository is worse than either whole. */
  tiedToConflict?: boolean;
}

const GIT_OBJECT = /^[\\/](modules[\\/].+[\\/]|lfs[\\/])?objects[\\/]/;

function stepFor(path: string, changes: ChangeRow[], found: FileRow | undefined): Step {
  const from = found?.version ?? null;
  const to = changes[0]?.old ?? null;
  const step: Step = { path, changes, found, from, to, idle: from === to };
  if (step.idle) return step;
  // Each change should have found what the one before it left.
  const laterStates = [...changes.slice(1).map(({ old }) => old), from];
  if (changes.some((change, index) => change.new !== laterStates[index])) step.conflict = 'edited';
  // Bringing something back overwrites nothing, whoever removed it, and a folder goes only if it is empty.
  else if (from !== null && !isFolder(from) && changes.some(({ unsure }) => unsure)) step.conflict = 'unsure';
  return step;
}

/** What has no copy can only be moved back, and is never removed. */
function planAroundMissingCopies(steps: Step[]): void {
  const movable = new Map(steps.filter(({ from }) => hasNoCopy(from)).map((step) => [step.from, step]));
  for (const step of steps.filter(({ to }) => hasNoCopy(to))) {
    const source = movable.get(step.to);
    if (!source || hasNoCopy(step.from) || hasNoCopy(source.to)) {
      step.obstacle = 'not_kept';
      continue;
    }
    movable.delete(step.to);
    step.moveFrom = source.path;
    source.conflict = undefined;
    source.idle = source.to === null;
  }
  for (const step of movable.values()) {
    if (isCache(step.from) && step.to === null) step.idle = true;
    else step.obstacle ??= 'irreplaceable';
  }
}

/** What was in a folder that could not be read looks new once it can be, and is not. */
function spareNewlyVisible(steps: Step[]): void {
  const wereClosed = new Set(
    steps.filter(({ to }) => to && isFolder(to) && (parse(to).mode & 0o500) !== 0o500).map(({ path }) => path),
  );
  if (wereClosed.size === 0) return;
  for (const step of steps.filter(({ to }) => to === null)) {
    for (let above = step.path; above !== dirname(above); above = dirname(above)) {
      if (wereClosed.has(dirname(above))) step.idle = true;
    }
  }
}

function planForRepository(repository: string, steps: Step[], store: UndoStore): void {
  const whole = steps.find(({ path, to }) => path === repository && to === null);
  const objects = new Set(steps.filter(({ path }) => GIT_OBJECT.test(path.slice(repository.length))));
  if (whole) {
    const planned = new Set(steps.map(({ path }) => path));
    if ([...store.pathsBelow(repository)].flat().some((path) => !planned.has(path))) whole.conflict = 'edited';
  } else {
    // A later commit may rest on an object that these changes added. Git clears up unused ones itself.
    for (const step of objects) step.idle ||= step.to === null;
  }
  if (!steps.some(({ conflict, idle }) => conflict && !idle)) return;
  for (const step of steps) step.tiedToConflict = !objects.has(step) || step.to === null;
}

function grouped<Item>(items: Item[], keyOf: (item: Item) => string | undefined): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The steps that take each path back to what it held before the first of these changes, sorted by path. */
export function planUndo(changes: ChangeRow[], store: UndoStore): Step[] {
  // A worktree's repository may be a bare one, under any name.
  const bare = store.roots().filter(({ path }) => store.file(join(path, 'HEAD')) && store.file(join(path, 'objects')));
  const repositoryAt = (path: string): string | undefined =>
    bare.find((root) => isWithin(root.path, path))?.path ?? repositoryOf(path);
  const steps = [...grouped(changes, ({ path }) => path)].map(([path, own]) => stepFor(path, own, store.file(path)));
  steps.sort((a, b) => (a.path < b.path ? -1 : 1));
  const active = steps.filter(({ idle }) => !idle);
  planAroundMissingCopies(active);
  spareNewlyVisible(active);
  for (const [repository, own] of grouped(active, ({ path }) => repositoryAt(path))) {
    planForRepository(repository, own, store);
  }
  for (const step of active) if (step.idle || step.obstacle) step.conflict = undefined;
  return steps;
}
