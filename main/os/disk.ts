import fs from 'node:fs';
import { promisify } from 'node:util';
import type { Soon } from '../../shared/soon';
import { mayBeSlow } from './mounts';
import { fromDisk, mayBeRaw, onDisk } from './raw-names';

/** The file calls that tools make. Await each one: it may have been answered already. */
export interface Disk {
  realpath(path: string): Soon<string>;
  readlink(path: string): Soon<string>;
  lstat(path: string): Soon<fs.Stats>;
  /** With no promise per entry. Undefined for whatever cannot be looked at. */
  lstatEach(paths: string[]): Soon<(fs.Stats | undefined)[]>;
  readdir(path: string): Soon<fs.Dirent[]>;
  access(path: string, mode: number): Soon<void>;
  open(path: string, flags: number, mode?: number): Soon<number>;
  fstat(fd: number): Soon<fs.Stats>;
  /** Gives the number of bytes read. */
  read(fd: number, into: Buffer, position: number): Soon<number>;
  write(fd: number, bytes: Uint8Array): Soon<void>;
  fchmod(fd: number, mode: number): Soon<void>;
  fchown(fd: number, uid: number, gid: number): Soon<void>;
  close(fd: number): Soon<void>;
  rename(from: string, to: string): Soon<void>;
  unlink(path: string): Soon<void>;
  mkdir(path: string): Soon<void>;
  rmdir(path: string): Soon<void>;
}

// Moving more than this in one direct call would hold the event loop for over a millisecond.
const MAX_DIRECT_BYTES = 1024 * 1024;
// Node's pool has four threads. A dead mount may take this many for good, and the rest keep working.
const MAX_SLOW_CALLS = 2;

const RAW_ENTRIES = { withFileTypes: true, encoding: 'buffer' } as const;

const openInPool = promisify(fs.open);
const readInPool = promisify(fs.read);
const writeInPool = promisify(fs.writeFile);

function spelled(entries: fs.Dirent<Buffer>[]): fs.Dirent[] {
  return entries.map((entry) => Object.assign(entry, { name: fromDisk(entry.name) }));
}

export function readLink(path: string): string {
  const target = fs.readlinkSync(onDisk(path));
  return mayBeRaw(target) ? fromDisk(fs.readlinkSync(onDisk(path), 'buffer')) : target;
}

export function realPathOf(path: string): string {
  const real = fs.realpathSync.native(onDisk(path));
  return mayBeRaw(real) ? fromDisk(fs.realpathSync.native(onDisk(path), 'buffer')) : real;
}

const pooled: Disk = {
  realpath: (path) => fs.promises.realpath(onDisk(path), 'buffer').then(fromDisk),
  readlink: (path) => fs.promises.readlink(onDisk(path), 'buffer').then(fromDisk),
  lstat: (path) => fs.promises.lstat(onDisk(path)),
  async lstatEach(paths) {
    const found: (fs.Stats | undefined)[] = [];
    for (const path of paths) found.push(await fs.promises.lstat(onDisk(path)).catch(() => undefined));
    return found;
  },
  readdir: (path) => fs.promises.readdir(onDisk(path), RAW_ENTRIES).then(spelled),
  access: (path, mode) => fs.promises.access(onDisk(path), mode),
  open: (path, flags, mode) => openInPool(onDisk(path), flags, mode),
  fstat: promisify(fs.fstat),
  read: async (fd, into, position) => (await readInPool(fd, into, 0, into.length, position)).bytesRead,
  write: writeInPool,
  fchmod: promisify(fs.fchmod),
  fchown: promisify(fs.fchown),
  close: promisify(fs.close),
  rename: (from, to) => fs.promises.rename(onDisk(from), onDisk(to)),
  unlink: (path) => fs.promises.unlink(onDisk(path)),
  mkdir: (path) => fs.promises.mkdir(onDisk(path)),
  rmdir: (path) => fs.promises.rmdir(onDisk(path)),
};

export function lstatIfPossible(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

// On a local disk a direct call is ten times quicker than a trip through the thread pool.
const direct: Disk = {
  realpath: realPathOf,
  readlink: readLink,
  lstat: (path) => fs.lstatSync(onDisk(path)),
  lstatEach: (paths) => paths.map(lstatIfPossible),
  readdir(path) {
    const entries = fs.readdirSync(onDisk(path), { withFileTypes: true });
    return entries.some(({ name }) => mayBeRaw(name)) ? spelled(fs.readdirSync(onDisk(path), RAW_ENTRIES)) : entries;
  },
  access: (path, mode) => fs.accessSync(onDisk(path), mode),
  open: (path, flags, mode) => fs.openSync(onDisk(path), flags, mode),
  fstat: (fd) => fs.fstatSync(fd),
  read: (fd, into, position) =>
    into.length > MAX_DIRECT_BYTES ? pooled.read(fd, into, position) : fs.readSync(fd, into, 0, into.length, position),
  write: (fd, bytes) => (bytes.length > MAX_DIRECT_BYTES ? pooled.write(fd, bytes) : fs.writeFileSync(fd, bytes)),
  fchmod: fs.fchmodSync,
  fchown: fs.fchownSync,
  close: fs.closeSync,
  rename: (from, to) => fs.renameSync(onDisk(from), onDisk(to)),
  unlink: (path) => fs.unlinkSync(onDisk(path)),
  mkdir: (path) => fs.mkdirSync(onDisk(path)),
  rmdir: (path) => fs.rmdirSync(onDisk(path)),
};

const waiting: (() => void)[] = [];
let slowCalls = 0;

async function inTurn(call: () => unknown): Promise<unknown> {
  if (slowCalls < MAX_SLOW_CALLS) slowCalls++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await call();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else slowCalls--;
  }
}

const rationed = Object.fromEntries(
  Object.entries(pooled).map(([name, call]) => [name, (...args: unknown[]) => inTurn(() => call(...args))]),
) as unknown as Disk;

/** Direct calls where they cannot freeze the host, and the thread pool where they could. */
export function diskAt(path: string): Disk {
  return mayBeSlow(path) ? rationed : direct;
}

const readingInPool: Disk = { ...direct, read: pooled.read };

/** For many files that may not be in the system's cache. Their reads overlap, and the host does not wait for them. */
export function bulkDiskAt(path: string): Disk {
  return mayBeSlow(path) ? rationed : readingInPool;
}
