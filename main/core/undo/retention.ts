import { isWithin } from '../../os/folders';
import { Pace } from '../../os/pace';
import type { UndoStore } from '../../store/undo';
import type { Chunks } from './chunks';
import type { UndoLimits } from './limits';

// Old changes start to go while there is still room for new ones.
const CROWDED = 0.75;

export function isCrowded(chunks: Chunks, limits: UndoLimits): boolean {
  return chunks.total > limits.totalBytes * CROWDED;
}

/** Keeps history within its limits of age and size, dropping the oldest first. `inUse` are today's workspaces. */
export async function trim(
  store: UndoStore,
  chunks: Chunks,
  limits: UndoLimits,
  inUse: string[],
  signal: AbortSignal,
): Promise<void> {
  async function dropBefore(time: number): Promise<void> {
    store.removeChangesBefore(time);
    const roots = store.roots();
    const kept = [...inUse, ...roots.filter(({ usedAt }) => usedAt >= time).map(({ path }) => path)];
    const pace = new Pace(signal);
    for (const { path: root } of roots.filter(({ path }) => !kept.includes(path))) {
      for (const page of store.pathsBelow(root)) {
        const unused = page.filter((path) => !kept.some((other) => isWithin(other, path)));
        store.transaction(() => unused.forEach((path) => store.setFile(path, undefined)));
        if (pace.due) await pace.rest();
      }
      store.removeRoot(root);
    }
    await chunks.sweep(signal);
  }

  for (const root of inUse) store.touchRoot(root);
  const newest = Date.now() - limits.minAgeMs;
  let dropped = Date.now() - limits.maxAgeMs;
  await dropBefore(dropped);
  while (dropped < newest && (isCrowded(chunks, limits) || store.changeCount() > limits.changes)) {
    const middle = (store.middleTime() ?? newest) + 1;
    dropped = middle > dropped ? Math.min(middle, newest) : newest;
    await dropBefore(dropped);
  }
}
