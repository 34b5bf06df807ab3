import fs from 'node:fs';
import { promisify } from 'node:util';
import { mayBeSlow } from './mounts';

type Soon<Value> = Value | Promise<Value>;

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

const readInPool = promisify(fs.read);
const writeInPool = promisify(fs.writeFile);

const pooled: Disk = {
  realpath: (path) => fs.promises.realpath(path),
  readlink: (path) => fs.promises.readlink(path),
  lstat: (path) => fs.promises.lstat(path),
  async lstatEach(paths) {
    const found: (fs.Stats | undefined)[] = [];
    for (const path of paths) found.push(await fs.promises.lstat(path).catch(() => undefined));
    return found;
  },
  readdir: (path) => fs.promises.readdir(path, { withFileTypes: true }),
  access: (path, mode) => fs.promises.access(path, mode),
  open: promisify(fs.open),
  fstat: promisify(fs.fstat),
  read: async (fd, into, position) => (await readInPool(fd, into, 0, into.length, position)).bytesRead,
  write: writeInPool,
  fchmod: promisify(fs.fchmod),
  fchown: promisify(fs.fchown),
  close: promisify(fs.close),
  rename: (from, to) => fs.promises.rename(from, to),
  unlink: (path) => fs.promises.unlink(path),
  mkdir: (path) => fs.promises.mkdir(path),
  rmdir: (path) => fs.promises.rmdir(path),
};

function lstatIfPossible(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

// On a local disk a direct call is ten times quicker than a trip through the thread pool.
const direct: Disk = {
  realpath: (path) => fs.realpathSync.native(path),
  readlink: (path) => fs.readlinkSync(path),
  lstat: (path) => fs.lstatSync(path),
  lstatEach: (paths) => paths.map(lstatIfPossible),
  readdir: (path) => fs.readdirSync(path, { withFileTypes: true }),
  access: fs.accessSync,
  open: fs.openSync,
  fstat: (fd) => fs.fstatSync(fd),
  read: (fd, into, position) =>
    into.length > MAX_DIRECT_BYTES ? pooled.read(fd, into, position) : fs.readSync(fd, into, 0, into.length, position),
  write: (fd, bytes) => (bytes.length > MAX_DIRECT_BYTES ? pooled.write(fd, bytes) : fs.writeFileSync(fd, bytes)),
  fchmod: fs.fchmodSync,
  fchown: fs.fchownSync,
  close: fs.closeSync,
  rename: fs.renameSync,
  unlink: fs.unlinkSync,
  mkdir: (path) => fs.mkdirSync(path),
  rmdir: (path) => fs.rmdirSync(path),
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
