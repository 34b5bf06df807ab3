import { constants, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Effect, WriteEffect } from '../../../shared/model/effect';
import { statIfPresent } from '../../os/change-files';
import { diskAt } from '../../os/disk';
import { isWithin } from '../../os/folders';
import { walk } from '../../os/walk';
import type { Workspace } from '../workspace';
import type { Scope } from './activity';
import type { Chunks } from './chunks';
import { cachePosition } from './version';

function namesItsPath(effect: Effect): effect is WriteEffect {
  return effect.kind === 'write' && (effect.action === 'write' || effect.action === 'delete');
}

export function changesFiles(effect: Effect): boolean {
  return effect.kind === 'write' || effect.kind === 'unknown' || (effect.kind === 'command' && !effect.readOnly);
}

function homeOf(path: string, { homes }: Workspace): string {
  return homes.find((home) => isWithin(home, path)) ?? dirname(path);
}

/** Where a call with these effects may change things. */
export async function reachOf(effects: Effect[], workspace: Workspace): Promise<Pick<Scope, 'roots' | 'spots'>> {
  const changing = effects.filter(changesFiles);
  if (!changing.every(namesItsPath)) return { roots: workspace.homes, spots: [] };
  const spots = [];
  for (const { path, action } of changing) {
    const root = homeOf(path, workspace);
    let stats = await statIfPresent(path);
    // Nothing can take the place of a folder that holds something.
    if (action === 'write' && stats?.isDirectory() && (await diskAt(path).readdir(path)).length > 0) continue;
    spots.push({ path, root });
    // The folders that are made on the way belong to the change.
    for (let above = dirname(path); !stats && above.length > root.length; above = dirname(above)) {
      stats = await statIfPresent(above);
      if (!stats) spots.push({ path: above, root });
    }
  }
  return { roots: [], spots };
}

async function isReadable(path: string, { uid, mode }: Stats): Promise<boolean> {
  if (uid === process.getuid?.() && mode & 0o400) return true;
  try {
    await diskAt(path).access(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

async function canBeKept({ path, action }: WriteEffect, root: string, chunks: Chunks): Promise<boolean> {
  const disk = diskAt(path);
  let total = 0;
  const fits = async (file: string, stats: Stats | undefined): Promise<boolean> => {
    if (!stats?.isFile()) return true;
    total += stats.size;
    return chunks.hasRoom(stats.size, total) && isReadable(file, stats);
  };
  const [stats] = await disk.lstatEach([path]);
  if (!stats?.isDirectory()) return fits(path, stats);
  if (action === 'write') return true;
  const files: string[] = [];
  const { stopped } = await walk(path, (entry, inner) => {
    const found = join(path, inner, entry.name);
    if (entry.isFile()) files.push(found);
    return cachePosition(found, root) === 'inside' ? 'stop' : 'enter';
  });
  if (stopped) return false;
  for (const file of files) if (!(await fits(file, (await disk.lstatEach([file]))[0]))) return false;
  return true;
}

/** Marks each write that would destroy something of which undo can keep no copy. */
export async function markPermanent(effects: Effect[], workspace: Workspace, chunks: Chunks): Promise<void> {
  const passedOn = effects.flatMap((effect) => (effect.kind === 'read' ? [effect.path] : []));
  for (const effect of effects) {
    if (!namesItsPath(effect) || effect.area !== 'workspace') continue;
    // What is read and then deleted has been moved.
    if (effect.action === 'delete' && passedOn.some((path) => isWithin(path, effect.path))) continue;
    if (!(await canBeKept(effect, homeOf(effect.path, workspace), chunks))) effect.permanent = true;
  }
}
