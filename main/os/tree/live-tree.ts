import type { Dirent, Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDraft } from '../change-files';
import { diskAt } from '../disk';
import { mayBeSlow } from '../mounts';
import { Pace } from '../pace';
import { Queue } from '../queue';
import { NO_SENSOR, type Sensor, type SensorMaker } from './sensor';

export type Kind = 'file' | 'dir' | 'other';

export type Entry = Pick<Dirent, 'name' | 'isFile' | 'isDirectory'>;

class KnownEntry implements Entry {
  constructor(
    readonly name: string,
    private readonly kind: Kind,
  ) {}

  isFile(): boolean {
    return this.kind === 'file';
  }

  isDirectory(): boolean {
    return this.kind === 'dir';
  }
}

/** Hears of each path that may have changed. No kind means that it is gone. */
export type TreeListener = (path: string, kind: Kind | undefined) => void;

// Past this many entries further folders are left out, which bounds memory at some 100 MB.
export const MAX_TREE_ENTRIES = 1_000_000;
// Reports are worked through this soon even if nobody asks, so that they cannot pile up.
const CATCH_UP_MS = 250;
// A tree that nobody uses gives its watches back.
const IDLE_MS = 30 * 60_000;

function kindOf(entry: Dirent | Stats): Kind {
  return entry.isFile() ? 'file' : entry.isDirectory() ? 'dir' : 'other';
}

async function defaultSensor(...args: Parameters<SensorMaker>): Promise<Sensor> {
  if (process.platform !== 'linux') return (await import('./recursive')).recursiveSensor(...args);
  // Another machine's changes to a network disk are not reported.
  return mayBeSlow(args[0]) ? NO_SENSOR : (await import('./inotify')).inotifySensor(...args);
}

/**
 * The names in a folder and all below it, kept current at a cost that follows what changes.
 * Whatever cannot be watched is looked at on each `sync` instead, so the answer is as right, only slower.
 */
export class LiveTree {
  /** Some folders were left out because there are too many entries. */
  overflowed = false;
  /** As of the last `sync`. It changes when another folder takes the root's place, and is empty while there is none. */
  rootIdentity = '';
  /** Goes up whenever a folder, or a name that begins with `.git`, comes or goes. */
  outline = 0;
  private readonly folders = new Map<string, Map<string, Kind>>();
  private readonly unwatched = new Set<string>();
  private readonly reported = new Set<string>();
  private readonly listeners = new Set<TreeListener>();
  private readonly queue = new Queue();
  private readonly life = new AbortController();
  private readonly idleTimer = setTimeout(() => void this.queue.run(() => this.sleep()), IDLE_MS).unref();
  private catchUpTimer: NodeJS.Timeout | undefined;
  private sensor: Sensor | undefined;
  private rootMode: number | undefined;
  private lost = true;
  private entries = 0;

  constructor(
    readonly root: string,
    private readonly closedFolder: string,
    private readonly makeSensor: SensorMaker = defaultSensor,
  ) {}

  /** Whether it has been told of changes that its listeners have not heard yet. */
  get behind(): boolean {
    return this.lost || this.reported.size > 0 || this.queue.busy;
  }

  /** Whether some folders must be looked at to learn of their changes. */
  get polls(): boolean {
    return this.unwatched.size > 0;
  }

  /** The folders that could not be read. */
  get unlisted(): string[] {
    return [...this.unwatched].filter((folder) => !this.folders.has(folder));
  }

  /** By the next `sync`, the listener has also heard of everything that was there already. */
  listen(listener: TreeListener): void {
    const replay = async (): Promise<void> => {
      this.listeners.add(listener);
      const pace = new Pace(this.life.signal);
      for (const [folder, entries] of this.folders) {
        for (const [name, kind] of entries) {
          if (pace.due) await pace.rest();
          listener(join(folder, name), kind);
        }
      }
    };
    this.queue.run(replay).catch(() => {});
  }

  /** False for a folder that is left out or cannot be read. */
  covers(folder: string): boolean {
    return this.folders.has(folder);
  }

  /** The entries of a covered folder, by name. With `onlyFiles`, just those and the folders. */
  list(folder: string, onlyFiles?: readonly string[]): Entry[] | undefined {
    const known = this.folders.get(folder);
    if (!known) return undefined;
    const entries: Entry[] = [];
    known.forEach((kind, name) => {
      if (!onlyFiles || kind === 'dir' || onlyFiles.includes(name)) entries.push(new KnownEntry(name, kind));
    });
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Settles once listeners have heard of every change made before this call. */
  sync(): Promise<void> {
    this.idleTimer.refresh();
    return this.queue.run(async () => {
      await this.sensor?.barrier();
      const [stats] = await diskAt(this.root).lstatEach([this.root]);
      // No watch tells of a new folder in the place of the root, or of its mode, which may have hidden something.
      const identity = stats ? `${stats.ino}:${stats.birthtimeMs}` : '';
      if (identity !== this.rootIdentity || stats?.mode !== this.rootMode) this.lost = true;
      this.rootMode = stats?.mode;
      this.rootIdentity = identity;
      await this.update(true);
    });
  }

  /** Like `sync`, for only the changes that have been reported already. */
  catchUp(): Promise<void> {
    return this.lost ? this.sync() : this.queue.run(() => this.update(false));
  }

  close(): Promise<void> {
    this.life.abort(new Error('Gangway is shutting down.'));
    clearTimeout(this.idleTimer);
    clearTimeout(this.catchUpTimer);
    return this.sleep();
  }

  private async sleep(): Promise<void> {
    const { sensor } = this;
    this.sensor = undefined;
    this.lost = true;
    await sensor?.close();
  }

  private async wake(): Promise<void> {
    this.sensor = await this.makeSensor(this.root, {
      lost: () => (this.lost = true),
      changed: (path) => {
        if (isDraft(basename(path))) return;
        this.reported.add(path);
        this.catchUpTimer ??= setTimeout(() => {
          this.catchUpTimer = undefined;
          this.catchUp().catch(() => {});
        }, CATCH_UP_MS).unref();
      },
    });
    if (this.life.signal.aborted) await this.sleep();
  }

  private async update(poll: boolean): Promise<void> {
    if (!this.sensor && !this.life.signal.aborted) await this.wake();
    this.life.signal.throwIfAborted();
    const pace = new Pace(this.life.signal);
    const paths = [...this.reported];
    this.reported.clear();
    if (this.lost) {
      this.lost = false;
      return this.scan(this.root, true, pace);
    }
    for (const path of paths) {
      if (pace.due) await pace.rest();
      const entries = this.folders.get(dirname(path));
      if (!entries) continue;
      const [stats] = await diskAt(dirname(path)).lstatEach([path]);
      const kind = stats && kindOf(stats);
      // A folder may be another one of the same name, so it is read afresh.
      if (this.note(entries, path, kind) && kind === 'dir' && this.enters(path)) await this.scan(path, true, pace);
    }
    if (!poll) return;
    for (const folder of Array.from(this.unwatched)) {
      if (this.unwatched.has(folder)) await this.scan(folder, false, pace);
    }
  }

  /** Reads a folder; if `deep`, all those below it, and otherwise only the new ones. */
  private async scan(folder: string, deep: boolean, pace: Pace): Promise<void> {
    if (pace.due) await pace.rest();
    // The watch comes first: whatever happens before it is in the listing, and whatever happens after is reported.
    if (this.sensor?.cover(folder)) this.unwatched.delete(folder);
    else this.unwatched.add(folder);
    let found: Dirent[];
    try {
      found = await diskAt(folder).readdir(folder);
    } catch {
      this.drop(folder);
      this.unwatched.add(folder);
      return;
    }
    const entries = this.folders.get(folder) ?? new Map<string, Kind>();
    this.folders.set(folder, entries);
    const gone = new Set(entries.keys());
    for (const entry of found) {
      if (pace.due) await pace.rest();
      if (isDraft(entry.name)) continue;
      gone.delete(entry.name);
      const path = join(folder, entry.name);
      this.note(entries, path, kindOf(entry));
      if (entry.isDirectory() && (deep || !this.unwatched.has(path)) && this.enters(path)) {
        await this.scan(path, true, pace);
      }
    }
    for (const name of gone) this.note(entries, join(folder, name), undefined);
  }

  private enters(folder: string): boolean {
    if (folder === this.closedFolder || basename(folder) === 'node_modules') return false;
    // A network disk mounted in a local workspace must not hold up work on the rest of it.
    if (mayBeSlow(folder) && !mayBeSlow(this.root)) return false;
    if (this.entries < MAX_TREE_ENTRIES || this.folders.has(folder)) return true;
    this.overflowed = true;
    return false;
  }

  /** False for something that came and went unseen. */
  private note(entries: Map<string, Kind>, path: string, kind: Kind | undefined): boolean {
    const name = basename(path);
    const old = entries.get(name);
    if (!old && !kind) return false;
    if (old !== kind && (old === 'dir' || kind === 'dir' || name.startsWith('.git'))) this.outline++;
    if (old === 'dir' && kind !== 'dir') this.drop(path);
    if (kind) entries.set(name, kind);
    else entries.delete(name);
    this.entries += Number(!old) - Number(!kind);
    for (const listener of this.listeners) listener(path, kind);
    return true;
  }

  private drop(folder: string): void {
    const entries = this.folders.get(folder);
    if (entries) for (const name of entries.keys()) this.note(entries, join(folder, name), undefined);
    this.folders.delete(folder);
    this.unwatched.delete(folder);
    this.sensor?.release(folder);
  }
}
