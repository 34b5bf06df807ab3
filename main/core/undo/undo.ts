import { dirname, join } from 'node:path';
import type { Effect } from '../../../shared/model/effect';
import { failure, messageOf } from '../../../shared/rpc/errors';
import { removeDrafts } from '../../os/change-files';
import { isWithin } from '../../os/folders';
import { Queue } from '../../os/queue';
import { MAX_TREE_ENTRIES } from '../../os/tree/live-tree';
import type { Trees } from '../../os/tree/trees';
import type { UndoStore } from '../../store/undo';
import type { Caller } from '../caller';
import type { Events } from '../events';
import type { Log, LogRecord } from '../log';
import { outerRepository } from '../outer-repository';
import { SeenFiles } from '../seen-files';
import type { Call } from '../tool';
import type { Workspace } from '../workspace';
import { Activity, type Scope } from './activity';
import { Chunks } from './chunks';
import { DEFAULT_LIMITS, type UndoLimits } from './limits';
import { Mirror } from './mirror';
import { Recorder } from './recorder';
import { isCrowded, trim } from './retention';
import { markPermanent, reachOf } from './scope';
import { parse, parseStamp } from './version';

export interface UndoParts {
  store: UndoStore;
  trees: Trees;
  events: Events;
  log: Log;
  dataFolder: string;
  limits?: Partial<UndoLimits>;
}

// What a job changes reaches the log at least this often.
const BACKGROUND_MS = 15_000;
const TRIM_MS = 3_600_000;
const CROWDED_TRIM_MS = 60_000;
// The first copy of a workspace starts this long after an agent first looks at it, so that its first command need not wait.
const WARM_UP_MS = 2000;

/** Records what agents change, so that the owner can take it back. `Rewind` does the taking back. */
export class Undo {
  readonly store: UndoStore;
  readonly chunks: Chunks;
  readonly recorder: Recorder;
  /** Undoing takes turns here. */
  readonly rewinds = new Queue();
  private readonly limits: UndoLimits;
  private readonly life = new AbortController();
  private readonly met = new Set<string>();
  private readonly gitFolders = new Map<string, string>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private started: Promise<void> | undefined;
  private trimmedAt = 0;

  constructor(private readonly parts: UndoParts) {
    const { store, log, trees, dataFolder } = parts;
    this.store = store;
    trees.onForget((root) => this.met.delete(root));
    this.limits = { ...DEFAULT_LIMITS, ...parts.limits };
    this.chunks = new Chunks(store, join(dataFolder, 'undo'), this.limits);
    const mirror = new Mirror(store, this.chunks, dataFolder);
    this.recorder = new Recorder(store, log, mirror, trees, this.limits.briefMs, this.life.signal, ({ old }) =>
      this.noteLoss(old?.version),
    );
    this.timers.add(setInterval(() => void this.guard(this.tend()), BACKGROUND_MS).unref());
    // The sooner, the less of the owner's own work is mixed into what the last host was in the middle of.
    if (store.openScopes().length > 0) void this.guard(this.ready());
  }

  /** Settles once history is fit to use. */
  ready(): Promise<void> {
    return (this.started ??= this.recover().catch((error: unknown) => {
      this.started = undefined;
      throw error;
    }));
  }

  /** Notes that an agent is at work in a workspace. */
  meet({ workspace, permissions }: Caller): void {
    for (const root of workspace.homes) {
      if (this.met.has(root) || permissions.mode === 'read-only' || !permissions.allowWrite) continue;
      this.met.add(root);
      this.store.touchRoot(root);
      if (!permissions.allowShell) continue;
      const warmUp = (): Promise<void> => this.ready().then(() => this.recorder.catchUp({ roots: [root], spots: [] }));
      const timer = setTimeout(() => {
        this.timers.delete(timer);
        if (this.met.has(root)) void this.guard(warmUp());
      }, WARM_UP_MS).unref();
      this.timers.add(timer);
    }
  }

  /** Sets `permanent` on each write that undo could not take back. */
  async judge(effects: Effect[], workspace: Workspace): Promise<void> {
    await this.ready();
    await markPermanent(effects, workspace, this.chunks);
  }

  /** Runs a call that changes files, crediting to it whatever changes where its effects reach. It commits `record`. */
  async record<Result>(
    caller: Caller,
    record: LogRecord,
    effects: Effect[],
    run: (call: Call) => Result | Promise<Result>,
  ): Promise<Result> {
    const activity = await this.begin(caller, record, await reachOf(effects, caller.workspace), effects);
    const lasting: Promise<unknown>[] = [];
    try {
      caller.signal.throwIfAborted();
      return await run({
        outlive: (work) => void lasting.push(work.catch(() => {})),
        claimLater: (path) => activity.claimLater(path),
      });
    } finally {
      if (lasting.length === 0) await this.end(activity);
      else {
        await this.guard(this.recorder.catchUp(activity.scope));
        activity.inBackground = true;
        void Promise.all(lasting).then(() => this.end(activity));
      }
    }
  }

  /** For a program that changes the workspace without calling tools, such as Claude Code. It gets a row in the log. */
  async during<Result>(caller: Caller, summary: string, work: () => Promise<Result>): Promise<Result> {
    const { log } = this.parts;
    const record = Object.assign(log.begin(caller, 'runner', {}), { summary, decision: 'allowed' as const });
    log.note(record);
    let activity: Activity | undefined;
    let status: 'ok' | 'error' = 'error';
    try {
      activity = await this.begin(caller, record, { roots: caller.workspace.homes, spots: [] });
      activity.inBackground = true;
      const result = await work();
      status = 'ok';
      return result;
    } catch (error) {
      record.error = messageOf(error);
      throw error;
    } finally {
      if (activity) await this.end(activity);
      if (!this.life.signal.aborted) log.finish(record, status);
    }
  }

  /** Takes in what work that is still running has changed so far. */
  async flush(): Promise<void> {
    await this.ready();
    const roots = new Set(this.recorder.open.flatMap(({ scope }) => scope.roots));
    await this.recorder.catchUp({ roots: [...roots], spots: [] });
  }

  /** Call it once nothing runs any more. */
  async close(): Promise<void> {
    for (const timer of this.timers) clearTimeout(timer);
    await this.rewinds.run(async () => {});
    await Promise.all(this.recorder.open.map((activity) => this.end(activity)));
    this.life.abort(failure('shutting_down', 'Gangway is shutting down.'));
    await this.recorder.queue.run(async () => {});
  }

  private async begin(
    caller: Caller,
    record: LogRecord,
    reach: Pick<Scope, 'roots' | 'spots'>,
    effects?: Effect[],
  ): Promise<Activity> {
    const { agentId, workspace } = caller;
    const roots = reach.roots.length > 0 ? [...reach.roots, ...this.outerGitFolder(workspace)] : [];
    const scope = { callId: record.id, agentId, workspace: workspace.root, roots, spots: reach.spots };
    const activity = new Activity(scope, effects);
    // What the agent's own command did to a file that it had read is no news to it.
    if (roots.length > 0) {
      activity.onOwnChange = ({ path, old }) => old && SeenFiles.by(caller).forgetIfSeen(path, parseStamp(old.stamp));
    }
    try {
      await this.ready();
      for (const root of workspace.homes.filter((home) => !this.met.has(home))) this.store.touchRoot(root);
      await this.recorder.prepare(scope);
    } catch (error) {
      throw failure('undo_failed', `Nothing was done, because no copy could be kept for undo: ${messageOf(error)}`);
    }
    this.recorder.start(activity, record);
    const huge = roots.find((root) => this.parts.trees.of(root).overflowed);
    if (huge) {
      const limit = MAX_TREE_ENTRIES.toLocaleString('en-US');
      this.parts.events.report('undo-size', `${huge} holds over ${limit} files, so commands there cannot be undone.`);
    }
    return activity;
  }

  /** Commands in a worktree or a subfolder can change its repository's history, and still can once they have broken it. */
  private outerGitFolder({ root, homes }: Workspace): string[] {
    const found = outerRepository(root)?.gitFolder;
    if (found && found !== this.gitFolders.get(root)) {
      this.gitFolders.set(root, found);
      this.store.touchRoot(found);
    }
    const known = this.gitFolders.get(root);
    return known && !homes.some((home) => isWithin(home, known)) ? [known] : [];
  }

  async end(activity: Activity): Promise<void> {
    await (activity.ended ??= this.guard(this.recorder.end(activity)));
    if (activity.inBackground && !this.life.signal.aborted) this.parts.log.flush();
  }

  /** The work has been done whether or not it could be recorded, so a fault goes to the owner and not the agent. */
  private async guard(work: Promise<void>): Promise<void> {
    let fault: string | null = null;
    try {
      await work;
    } catch (error) {
      fault = `Changes could not be recorded for undo (${messageOf(error)}).`;
    }
    if (!this.life.signal.aborted) this.parts.events.report('undo', fault);
  }

  private noteLoss(version: string | undefined): void {
    if (!version?.startsWith('unkept:')) return;
    const { size } = parse(version);
    if (size > this.limits.fileBytes || this.chunks.hasRoom(size)) return;
    this.parts.events.report('undo-room', 'Undo has run out of room, so some changes to large files cannot be undone.');
  }

  /** Whatever changed since the last host died may be the work that it was running. */
  private async recover(): Promise<void> {
    for (const scope of this.store.openScopes()) {
      const activity = Object.assign(new Activity(JSON.parse(scope) as Scope), { inBackground: true });
      for (const folder of new Set(activity.scope.spots.map(({ path }) => dirname(path)))) await removeDrafts(folder);
      this.recorder.open.push(activity);
      await (activity.ended = this.recorder.end(activity));
    }
    await this.trim();
  }

  private async tend(): Promise<void> {
    if (!this.started) return;
    if (this.recorder.open.some(({ inBackground }) => inBackground)) {
      await this.flush();
      this.parts.log.flush();
    }
    const due = isCrowded(this.chunks, this.limits) ? CROWDED_TRIM_MS : TRIM_MS;
    if (Date.now() - this.trimmedAt > due) await this.rewinds.run(() => this.trim());
  }

  private async trim(): Promise<void> {
    this.trimmedAt = Date.now();
    const { store, chunks, limits, recorder, life } = this;
    await recorder.queue.run(() => trim(store, chunks, limits, [...this.met, ...recorder.roots], life.signal));
    if (!isCrowded(chunks, limits)) this.parts.events.report('undo-room', null);
  }
}
