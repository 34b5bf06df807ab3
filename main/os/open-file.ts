import { close, constants, existsSync, openSync, promises, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { failure } from '../../shared/rpc/errors';
import { type Disk, diskAt, readLink } from './disk';
import { mayBeSlow } from './mounts';
import { onDisk } from './raw-names';

// A running command could swap a folder for a link between the check of a path and its use.
// Linux can say where an open file really is, and can go on from an open folder, which closes that gap.
const CAN_PIN = process.platform === 'linux' && existsSync('/proc/self/fd');
// Without O_NONBLOCK, opening a FIFO would wait for a writer. Windows has neither flag.
const TO_READ = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);
// Linux's, which Node does not name. It opens a folder whatever its mode.
const O_PATH = 0o10000000;

function pinned(fd: number, path: string): string {
  if (!CAN_PIN) return path;
  const handle = `/proc/self/fd/${fd}`;
  const actual = readLink(handle);
  if (actual === path || actual === `${path} (deleted)`) return handle;
  throw failure('changed', `${basename(path)} was moved while it was being opened. Try again.`);
}

/** A regular file, open for reading. */
export class OpenFile {
  constructor(
    private readonly disk: Disk,
    private readonly fd: number,
    readonly stats: Stats,
    /** A path that leads to this very file. */
    readonly handle: string,
  ) {}

  /** Shorter than asked for only at the end of the file. */
  async read(start = 0, end = this.stats.size, into?: Buffer): Promise<Buffer> {
    const length = Math.max(0, Math.min(end, this.stats.size) - start);
    const bytes = into?.subarray(0, length) ?? Buffer.allocUnsafe(length);
    let filled = 0;
    while (filled < bytes.length) {
      const count = await this.disk.read(this.fd, filled === 0 ? bytes : bytes.subarray(filled), start + filled);
      if (count === 0) return bytes.subarray(0, filled);
      filled += count;
    }
    return bytes;
  }
}

export function requireRegular(stats: Stats, path: string): void {
  if (stats.isDirectory()) throw Object.assign(new Error('Is a folder'), { code: 'EISDIR', path });
  if (!stats.isFile()) throw failure('not_a_file', `${basename(path)} is a pipe, socket or device, not a file.`);
}

/** Opens the file at a real path for the length of `work`. */
export async function withFile<Result>(
  path: string,
  work: (file: OpenFile) => Result | Promise<Result>,
  disk = diskAt(path),
): Promise<Result> {
  const fd = await disk.open(path, TO_READ);
  try {
    const handle = pinned(fd, path);
    const stats = await disk.fstat(fd);
    requireRegular(stats, path);
    return await work(new OpenFile(disk, fd, stats, handle));
  } finally {
    await disk.close(fd);
  }
}

/**
 * For `work` that takes a file's name away. Freeing its blocks is half of a rename, and over 10 ms for a large file.
 * The system leaves that to whoever closes the file last, which is then another thread.
 */
export async function freeingLater<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  if (!CAN_PIN || mayBeSlow(path)) return work();
  const fd = openSync(onDisk(path), O_PATH | constants.O_NOFOLLOW);
  try {
    return await work();
  } finally {
    close(fd, () => {});
  }
}

/** A plain chmod would follow a link that has just taken the folder's place. */
export async function chmodFolder(entry: string, mode: number, disk: Disk): Promise<void> {
  if (!CAN_PIN) return (process.platform === 'darwin' ? promises.lchmod : promises.chmod)(onDisk(entry), mode);
  const fd = await disk.open(entry, O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    await promises.chmod(`/proc/self/fd/${fd}`, mode);
  } finally {
    await disk.close(fd);
  }
}

/** Gives `work` a spelling of a real path that stays in its folder, whatever happens to the names above it. */
export async function withEntry<Result>(
  path: string,
  work: (entry: string, disk: Disk) => Result | Promise<Result>,
): Promise<Result> {
  const disk = diskAt(path);
  if (!CAN_PIN) return work(path, disk);
  const fd = await disk.open(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    return await work(`${pinned(fd, dirname(path))}/${basename(path)}`, disk);
  } catch (error) {
    throw Object.assign(error as Error, { path });
  } finally {
    await disk.close(fd);
  }
}
