import { hash } from 'node:crypto';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { plural } from '../../../shared/model/text';
import {
  AS_ASKED,
  type CallChanges,
  type OnConflict,
  OWNER_ID,
  UNDO_WORDS,
  type UndoOutcome,
  type UndoPreview,
  type UndoSelection,
  type UndoStep,
} from '../../../shared/model/undo';
import { failure } from '../../../shared/rpc/errors';
import { isWithin } from '../../os/folders';
import type { ChangeRow } from '../../store/undo';
import { isSecretFile } from '../file-kinds';
import type { Log } from '../log';
import { realPath } from '../real-path';
import type { Secrets } from '../secrets';
import { diffOf } from '../text/diff';
import { Activity } from './activity';
import type { Spot } from './mirror';
import { planUndo, type Step } from './plan';
import { restore } from './restore';
import type { Undo } from './undo';
import { hasNoCopy, isCache, isFolder, parse, repositoryOf } from './version';

const OWNER = { agentId: OWNER_ID, label: 'You' };
const MAX_LISTED = 200;
const MAX_DIFF_BYTES = 16 * 1024 * 1024;

interface Exceptions {
  except?: string[];
  exceptFrom?: string;
}

function tokenOf(steps: Step[]): string {
  return hash('sha256', JSON.stringify(steps.filter(({ conflict }) => conflict).map(({ path, from }) => [path, from])));
}

/** The owner's side of undo: what each call changed, and taking it back. Make one per request. */
export class Rewind {
  private readonly roots: string[];

  constructor(
    private readonly undo: Undo,
    private readonly log: Log,
    private readonly secrets: Secrets,
  ) {
    this.roots = undo.store.roots().map(({ path }) => path);
  }

  async changesOf(callId: number): Promise<CallChanges> {
    await this.undo.flush();
    const changes = this.undo.store.changesOf(callId).filter(({ old, new: now }) => old !== null || !isCache(now));
    const rank = ({ path }: ChangeRow): number => Number(repositoryOf(path) !== undefined);
    const files = changes
      .toSorted((a, b) => rank(a) - rank(b) || (a.path === b.path ? a.id - b.id : a.path < b.path ? -1 : 1))
      .slice(0, MAX_LISTED)
      .map(({ id, path, old, new: now, undone }) => ({
        id,
        path: this.shown(path),
        what: old === null ? ('added' as const) : now === null ? ('removed' as const) : ('changed' as const),
        isFolder: isFolder(now ?? old) || isCache(now ?? old),
        undone: undone === 1,
      }));
    return { count: changes.length, files };
  }

  async diff(changeId: number): Promise<string> {
    const change = this.undo.store.change(changeId);
    if (!change) throw failure('not_found', 'That change is no longer in the history.');
    if (isSecretFile(change.path)) return 'A secret file, whose contents are not shown.';
    if (hasNoCopy(change.old) || hasNoCopy(change.new)) return 'No copy of it was kept.';
    const [old, now] = [change.old, change.new].map((version) => (version === null ? null : parse(version)));
    if (Math.max(old?.size ?? 0, now?.size ?? 0) > MAX_DIFF_BYTES) return 'Too large to compare.';
    const [before = null, after = null] = await Promise.all(
      [old, now].map(async (version) => {
        if (version?.kind === 'link') return Buffer.from(`A link to ${version.content}\n`);
        if (version?.kind !== 'file') return null;
        const pieces: Uint8Array[] = [];
        for await (const piece of this.undo.chunks.read(version.content)) pieces.push(piece);
        return Buffer.concat(pieces);
      }),
    );
    const mode = old && now && old.mode !== now.mode ? `Mode ${old.mode.toString(8)} to ${now.mode.toString(8)}\n` : '';
    return mode + (before || after ? this.secrets.maskText(await diffOf(this.shown(change.path), before, after)) : '');
  }

  async preview(asked: UndoSelection, exceptions: Exceptions = {}): Promise<UndoPreview> {
    const { selection, subject, steps } = await this.plan(asked);
    const spared = this.named(exceptions, steps);
    const active = steps.filter((step) => !step.idle && !spared.has(step));
    const rank = ({ conflict, obstacle, path }: Step): number =>
      conflict ? 0 : obstacle ? 1 : repositoryOf(path) ? 3 : 2;
    const obstacles = active.filter(({ obstacle }) => obstacle).length;
    const shownSteps = active
      .toSorted((a, b) => rank(a) - rank(b))
      .slice(0, MAX_LISTED)
      .map(({ path, from, to, conflict, obstacle }): UndoStep => {
        const action = to === null ? 'remove' : from === null ? 'restore' : 'revert';
        const slash = isFolder(to ?? from) || isCache(to ?? from) ? '/' : '';
        return { path: this.shown(path) + slash, action, conflict, obstacle };
      });
    const conflicts = active.filter(({ conflict }) => conflict).length;
    const count = active.length - obstacles;
    return { selection, subject, count, conflicts, obstacles, steps: shownSteps, token: tokenOf(steps) };
  }

  apply(
    asked: UndoSelection,
    onConflict: OnConflict,
    token?: string,
    exceptions: Exceptions = {},
  ): Promise<UndoOutcome> {
    return this.undo.rewinds.run(async () => {
      const { selection, subject, steps, spots } = await this.plan(asked);
      const spared = this.named(exceptions, steps);
      const conflicts = steps.filter((step) => step.conflict && !spared.has(step));
      const isUnseen = onConflict === 'overwrite' && token !== undefined && token !== tokenOf(steps);
      if (conflicts[0]?.conflict && (onConflict === 'stop' || isUnseen)) {
        const others = conflicts.length > 1 ? ` (and ${conflicts.length - 1} more)` : '';
        const why = UNDO_WORDS[conflicts[0].conflict];
        throw failure('conflict', `Nothing was undone: ${this.shown(conflicts[0].path)}${others} ${why}.`);
      }

      const left = new Map<Step, string>();
      for (const step of steps.filter(({ idle }) => !idle)) {
        const why = step.obstacle ?? (onConflict === 'overwrite' ? undefined : step.conflict);
        if (spared.has(step)) left.set(step, AS_ASKED);
        else if (why) left.set(step, UNDO_WORDS[why]);
        else if (step.tiedToConflict && onConflict === 'keep') left.set(step, 'part of a repository that has changed');
      }
      const taken = steps.filter((step) => !step.idle && !left.has(step));
      const callId = taken.length > 0 ? await this.take(taken, spots, `Undo: ${subject}`, selection, left) : null;
      const { store } = this.undo;
      // What can never be undone is settled too, or it would stand in the way of all that came before it.
      const settled = steps.filter((step) => !left.has(step) || step.obstacle).flatMap(({ changes }) => changes);
      store.transaction(() => settled.forEach((change) => store.markUndone(change, callId)));
      this.log.flush();
      return {
        callId,
        done: taken.filter((step) => !left.has(step)).length,
        left: [...left].slice(0, MAX_LISTED).map(([{ path }, why]) => ({ path: this.shown(path), why })),
        leftCount: left.size,
      };
    });
  }

  /** The steps at or below these paths, on either reading of one. One in a repository stands for all of it. */
  private named({ except = [], exceptFrom }: Exceptions, steps: Step[]): Set<Step> {
    if (except.length === 0) return new Set();
    const tidy = (path: string): string => join(path, sep).normalize();
    const unitOf = ({ path }: Step): string => repositoryOf(path) ?? path;
    const listed = steps.map((step) => ({
      name: tidy(this.shown(step.path)),
      whole: tidy(step.path),
      unit: unitOf(step),
    }));
    const units = new Set<string>();
    for (const path of except) {
      const start = tidy(path);
      const typed = exceptFrom && tidy(resolve(exceptFrom, path));
      const found = listed.filter(({ name, whole }) => name.startsWith(start) || (typed && whole.startsWith(typed)));
      if (found.length === 0) throw failure('not_found', `Nothing was undone: ${path} is not among these changes.`);
      for (const { unit } of found) units.add(unit);
    }
    return new Set(steps.filter((step) => units.has(unitOf(step))));
  }

  /** Takes the steps as a call of the owner's, which is recorded like any other. Failures are added to `left`. */
  private async take(
    steps: Step[],
    spots: Spot[],
    summary: string,
    selection: UndoSelection,
    left: Map<Step, string>,
  ): Promise<number> {
    const { recorder, chunks } = this.undo;
    const record = Object.assign(this.log.begin(OWNER, 'undo', selection), { summary, decision: 'allowed' as const });
    const activity = new Activity({ callId: record.id, agentId: OWNER.agentId, roots: [], spots });
    let status: 'ok' | 'error' = 'error';
    try {
      recorder.start(activity, record);
      const failures = await restore(steps, chunks).finally(() => this.undo.end(activity));
      for (const [step, why] of failures) left.set(step, why);
      record.error = [...failures].map(([{ path }, why]) => `${this.shown(path)}: ${why}`).join('\n') || null;
      if (failures.size === 0) status = 'ok';
    } finally {
      this.log.finish(record, status);
    }
    return record.id;
  }

  private async plan(
    asked: UndoSelection,
  ): Promise<{ selection: UndoSelection; subject: string; steps: Step[]; spots: Spot[] }> {
    const { store, recorder } = this.undo;
    await this.undo.flush();
    const selection = asked.latestIn === undefined ? asked : await this.latestIn(asked.latestIn);
    const changes = store.select(selection);
    const spots = [...new Set(changes.map(({ path }) => path))].map((path) => ({ path, root: this.rootOf(path) }));
    await recorder.catchUp({ roots: [], spots });
    const calls = [...new Set(changes.map(({ callId }) => callId))];
    const only = calls.length === 1 ? this.log.find(calls[0] ?? 0) : undefined;
    const subject = only ? `${only.summary} (${only.agentLabel})` : plural(calls.length, 'call');
    return { selection, subject, steps: planUndo(changes, store), spots };
  }

  private async latestIn(named: string): Promise<UndoSelection> {
    const folder = await realPath(resolve(named), true);
    const root = this.roots.find((known) => isWithin(known, folder));
    const callId = root === undefined ? undefined : this.undo.store.latestCall(root, OWNER.agentId);
    if (callId !== undefined) return { fromCall: callId, toCall: callId };
    const why = root ? `No change by an agent is left to undo in ${root}.` : `No agent has worked in ${folder}.`;
    throw failure(root ? 'nothing_to_undo' : 'not_a_workspace', why);
  }

  private rootOf(path: string): string {
    return this.roots.find((root) => isWithin(root, path)) ?? dirname(path);
  }

  private shown(path: string): string {
    const root = this.rootOf(path);
    return relative(basename(root) === '.git' ? dirname(root) : root, path).replaceAll(sep, '/');
  }
}
