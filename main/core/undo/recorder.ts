import { dirname } from 'node:path';
import { isWithin } from '../../os/folders';
import { Pace } from '../../os/pace';
import { Queue } from '../../os/queue';
import type { LiveTree } from '../../os/tree/live-tree';
import type { Trees } from '../../os/tree/trees';
import type { UndoStore } from '../../store/undo';
import type { Log, LogRecord } from '../log';
import { type Activity, credit, type Scope } from './activity';
import type { Difference, Mirror, Spot } from './mirror';
import { Touched } from './touched';
import { cachePosition } from './version';

interface Followed {
  tree: LiveTree;
  /** Paths that may differ from the mirror. */
  touched: Touched;
  ready: Promise<void>;
}

// Paths per transaction. Between two of them a file tool can get its turn.
const BATCH = 64;
// After a longer wait than this the owner may have saved something more.
const FRESH_MS = 20;
const MAX_ROUNDS = 4;

/** Brings the mirror up to date around each piece of work, and writes down what that work changed. */
export class Recorder {
  /** All use of the mirror and its chunks takes turns here. */
  readonly queue = new Queue();
  readonly open: Activity[] = [];
  private readonly followed = new Map<string, Followed>();

  constructor(
    private readonly store: UndoStore,
    private readonly log: Log,
    private readonly mirror: Mirror,
    private readonly trees: Trees,
    private readonly briefMs: number,
    private readonly signal: AbortSignal,
    private readonly onRecorded: (difference: Difference) => void,
  ) {
    trees.onForget((root) => this.followed.delete(root));
  }

  get roots(): string[] {
    return [...this.followed.keys()];
  }

  /** Once this settles there is a copy of all that the work could destroy, as of now. */
  async prepare(scope: Scope): Promise<void> {
    for (let round = 0, took = Infinity; took > FRESH_MS && round < MAX_ROUNDS; round++) {
      const startedAt = performance.now();
      await this.catchUp(scope);
      took = performance.now() - startedAt;
    }
  }

  /** For a scope that has just been caught up with. It is saved with the call's row in the log. */
  start(activity: Activity, record: LogRecord): void {
    this.log.commit(record, () => this.store.setOpen(record.id, JSON.stringify(activity.scope)));
    activity.start(this.briefMs);
    this.open.push(activity);
  }

  async end(activity: Activity): Promise<void> {
    activity.beginToEnd();
    try {
      // With the last changes where there are any, which saves a commit.
      let isClosed = false;
      const close = (): void => {
        this.store.setOpen(activity.scope.callId, undefined);
        isClosed = true;
      };
      await this.catchUp(activity.scope, close);
      if (!isClosed) close();
    } finally {
      this.open.splice(this.open.indexOf(activity), 1);
    }
  }

  /** Takes in every change that was made in a scope before this call. */
  async catchUp({ roots, spots }: Pick<Scope, 'roots' | 'spots'>, withLast?: () => void): Promise<void> {
    for (const root of roots) await this.catchUpRoot(root);
    const all = new Map(spots.map((spot) => [spot.path, spot]));
    for (const top of spots.filter(({ path }) => !all.has(dirname(path)))) {
      for (const path of await this.mirror.below(top)) all.set(path, { path, root: top.root });
    }
    const list = [...all.values()];
    let pace: Pace | undefined;
    for (let start = 0; start < list.length; start += BATCH) {
      // Timed from its first turn. Resting for time spent waiting would hold up all who wait behind it.
      const alongside = start + BATCH >= list.length ? withLast : undefined;
      await this.queue.run(() =>
        this.take(list.slice(start, start + BATCH), (pace ??= new Pace(this.signal)), alongside),
      );
    }
  }

  private async catchUpRoot(root: string): Promise<void> {
    const { tree, touched, ready } = this.follow(root);
    await ready;
    await tree.sync();
    // With folders left out, a move into view would pass for a creation, and undoing it would remove the owner's files.
    if (tree.overflowed) return touched.clear();
    const batches = touched.drain(BATCH);
    let pace: Pace | undefined;
    // Another caller may have taken the last paths, and still be copying them.
    for (let isDone = touched.isEmpty && !this.queue.busy; !isDone;) {
      await this.queue.run(async () => {
        const { value: batch, done = false } = batches.next();
        isDone = done;
        try {
          await this.take(
            batch.map((path) => ({ path, root })),
            (pace ??= new Pace(this.signal)),
          );
        } catch (error) {
          for (const path of batch) touched.add(path);
          throw error;
        }
      });
    }
  }

  private follow(root: string): Followed {
    let followed = this.followed.get(root);
    if (followed) return followed;
    const touched = new Touched();
    const touch = (path: string): void => {
      if (cachePosition(path, root) !== 'inside' && path !== this.mirror.dataFolder) touched.add(path);
    };
    // Whatever was there last time may have gone while nobody watched.
    const recall = async (): Promise<void> => {
      const pace = new Pace(this.signal);
      for (const page of this.store.pathsBelow(root)) {
        page.forEach(touch);
        if (pace.due) await pace.rest();
      }
    };
    const tree = this.trees.of(root);
    tree.listen(touch);
    this.followed.set(root, (followed = { tree, touched, ready: recall() }));
    return followed;
  }

  private take(spots: Spot[], pace: Pace, alongside?: () => void): Promise<void> {
    this.signal.throwIfAborted();
    return this.mirror.update(spots, pace, (differences) => {
      alongside?.();
      for (const difference of differences) {
        const { path, old, now } = difference;
        const credited = credit(difference, this.open);
        if (!credited) continue;
        const { activity, unsure } = credited;
        const { callId, agentId, workspace } = activity.scope;
        const madeFrom = workspace === undefined || isWithin(workspace, path) ? null : workspace;
        const versions = { old: old?.version ?? null, new: now?.version ?? null };
        this.store.addChange({ callId, agentId, path, ...versions, unsure: Number(unsure) }, madeFrom);
        if (!unsure) activity.onOwnChange?.(difference);
        this.onRecorded(difference);
      }
    });
  }
}
