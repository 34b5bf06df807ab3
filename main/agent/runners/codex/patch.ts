import { z } from 'zod';
import type { Effect } from '../../../../shared/model/effect';
import { refusal } from '../../../../shared/rpc/errors';
import type { Caller } from '../../../core/caller';
import { diffOf } from '../../../core/text/diff';
import { reads, writes } from '../../../core/workspace';
import type { TurnOptions } from '../../runner';
import type { Action } from '../inner-calls';

export const changesSchema = z.array(
  z.object({
    path: z.string(),
    kind: z.object({ type: z.enum(['add', 'delete', 'update']), move_path: z.string().nullish() }),
    /** Hunks for an update, and otherwise the whole file. */
    diff: z.string(),
  }),
);

export type Changes = z.infer<typeof changesSchema>;

/** What one call of Codex's `apply_patch` would do. */
export async function describePatch(changes: Changes, { workspace }: Caller, { tools }: TurnOptions): Promise<Action> {
  if (tools && !tools.includes('edit') && !tools.includes('write'))
    throw refusal('not_offered', 'This task may not change files.');
  const effects: Effect[] = [];
  const names: string[] = [];
  const diffs: (() => Promise<string> | string)[] = [];
  for (const { path, kind, diff } of changes) {
    const place = await workspace.locate(path);
    const target = kind.move_path ? await workspace.locate(kind.move_path) : place;
    const text = Buffer.from(diff);
    names.push(place.shown);
    // Removing a link removes the link, not what it leads to.
    if (kind.type === 'delete' || target !== place)
      effects.push(writes(await workspace.locate(path, { follow: false }), 'delete'));
    if (kind.type !== 'add') effects.push(reads(place));
    if (kind.type !== 'delete') effects.push(writes(target));
    diffs.push(() => {
      if (kind.type === 'update') return `--- a/${place.shown}\n+++ b/${target.shown}\n${diff.trimEnd()}\n`;
      return kind.type === 'add' ? diffOf(place.shown, null, text) : diffOf(place.shown, text, null);
    });
  }
  return {
    summary: `Change ${names.join(', ')}`,
    effects,
    preview: async () => ({ diff: (await Promise.all(diffs.map(async (diff) => diff()))).join('') }),
  };
}
