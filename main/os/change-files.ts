import { randomUUID } from 'node:crypto';
import { constants, promises, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { failure } from '../../shared/rpc/errors';
import { type Disk, diskAt } from './disk';
import { errnoOf, isMissing } from './errno';
import { chmodFolder, freeingLater, withEntry, withFile } from './open-file';
import { Pace } from './pace';
import { onDisk } from './raw-names';

const DRAFT = /^\.gangway-[\da-f-]{36}\.tmp$/;
const TO_CREATE = constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL;
const PERMISSION_BITS = 0o777;

export function draftIn(folder: string): string {
  return join(folder, `.gangway-${randomUUID()}.tmp`);
}

/** Whether this names one of Gangway's own files, which last for a moment. */
export function isDraft(name: string): boolean {
  return DRAFT.test(name);
}

/** Clears a folder of what a host that died was in the middle of writing. Nothing else may be writing there. */
export async function removeDrafts(folder: string): Promise<void> {
  for (const name of await promises.readdir(folder).catch(() => [])) {
    if (isDraft(name)) await promises.rm(join(folder, name), { recursive: true, force: true }).catch(() => {});
  }
}

export async function statIfPresent(path: string): Promise<Stats | undefined> {
  try {
    return await diskAt(path).lstat(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Has `make` build something beside `path`, then puts it there in one step. Nobody ever sees half of it. */
export function replace<Result>(path: string, make: (draft: string, disk: Disk) => Promise<Result>): Promise<Result> {
  return withEntry(path, async (entry, disk) => {
    const draft = draftIn(dirname(entry));
    try {
      const made = await make(draft, disk);
      await disk.rename(draft, entry);
      return made;
    } catch (error) {
      await promises.rm(draft, { recursive: true, force: true }).catch(() => {});
      throw error;
    }
  });
}

/** Preparing a large write takes long enough for the owner to save the file meanwhile. */
async function requireUnchanged(path: string, old: Stats | null): Promise<void> {
  const now = await statIfPresent(path);
  if (now?.size === old?.size && now?.mtimeMs === old?.mtimeMs && now?.mode === old?.mode) return;
  throw failure('conflict', `Something else has just changed ${basename(path)}. Nothing was written. Read it again.`);
}

interface WriteOptions {
  /** The write fails if this is no longer what is there. Null stands for no file. Without it anything is replaced. */
  old?: Stats | null;
  mode?: number;
  /** Called once only the last step is left. */
  onReady?(): void;
}

/** Writes a file in one step. It takes the mode and owner of the `old` one, unless a mode is given. */
export async function writeAtomically(
  path: string,
  bytes: Buffer,
  { old, mode, onReady }: WriteOptions = {},
): Promise<Stats> {
  // A rename would get past a file that its owner made read-only.
  if (old) await diskAt(path).access(path, constants.W_OK);
  const wanted = mode ?? (old ? old.mode & PERMISSION_BITS : undefined);
  const write = async (draft: string, disk: Disk): Promise<Stats> => {
    const fd = await disk.open(draft, TO_CREATE, wanted ?? 0o666);
    let stats: Stats;
    try {
      await disk.write(fd, bytes);
      stats = await disk.fstat(fd);
      if (old && (old.uid !== stats.uid || old.gid !== stats.gid)) await keepOwner(disk, fd, old);
      if (wanted !== undefined && wanted !== (stats.mode & PERMISSION_BITS)) await disk.fchmod(fd, wanted);
    } finally {
      await disk.close(fd);
    }
    if (old !== undefined) await requireUnchanged(path, old);
    onReady?.();
    return stats;
  };
  return old ? freeingLater(path, () => replace(path, write)) : replace(path, write);
}

export async function keepOwner(disk: Disk, fd: number, { uid, gid }: Stats): Promise<void> {
  try {
    await disk.fchown(fd, uid, gid);
  } catch (error) {
    // Only root may give a file away.
    if (errnoOf(error) !== 'EPERM' && errnoOf(error) !== 'EINVAL') throw error;
  }
}

export async function setFolderMode(path: string, mode: number): Promise<void> {
  await withEntry(path, async (entry, disk) => {
    if ((await disk.lstat(entry)).isDirectory()) await chmodFolder(entry, mode, disk);
  });
}

/** Makes a folder and those above it, as far as they are missing. */
export async function makeFolders(path: string): Promise<void> {
  const stats = await statIfPresent(path);
  if (stats?.isDirectory()) return;
  if (stats) throw Object.assign(new Error('Not a folder'), { code: 'ENOTDIR', path });
  if (dirname(path) !== path) await makeFolders(dirname(path));
  try {
    await withEntry(path, (entry, disk) => disk.mkdir(entry));
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
}

/** Removes a file, a link, or a folder with all that it holds. Links are never followed. */
export async function removeTree(path: string, isFolder: boolean, pace = new Pace()): Promise<void> {
  if (isFolder) {
    for (const entry of await diskAt(path).readdir(path)) {
      if (pace.due) await pace.rest();
      await removeTree(join(path, entry.name), entry.isDirectory(), pace);
    }
  }
  await withEntry(path, (entry, disk) => (isFolder ? disk.rmdir(entry) : disk.unlink(entry)));
}

/** Copies a file, a link or a whole folder in one step. Links are copied as links. */
export function copyTree(from: string, to: string, signal?: AbortSignal): Promise<void> {
  return replace(to, (draft) => copyInto(from, draft, signal));
}

async function copyInto(from: string, to: string, signal?: AbortSignal, isMove = false): Promise<void> {
  signal?.throwIfAborted();
  const disk = diskAt(from);
  const stats = await disk.lstat(from);
  const copy = onDisk(to);
  if (stats.isSymbolicLink()) await promises.symlink(onDisk(await disk.readlink(from)), copy);
  else if (stats.isDirectory()) {
    await promises.mkdir(copy, (stats.mode & PERMISSION_BITS) | 0o700);
    for (const { name } of await disk.readdir(from)) await copyInto(join(from, name), join(to, name), signal, isMove);
    // It stays open to its owner, who could not otherwise empty it.
    if (isMove) await promises.chmod(copy, (stats.mode & PERMISSION_BITS) | 0o700);
  } else {
    const flags = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;
    await withFile(from, (file) => promises.copyFile(file.handle, copy, flags));
  }
  if (isMove) await promises.lutimes(copy, stats.atime, stats.mtime);
}

/** For another disk, or where no hard link or open file may lead to what was moved. It keeps its times. */
export async function moveByCopy(from: string, to: string): Promise<void> {
  await replace(to, (draft) => copyInto(from, draft, undefined, true));
  await removeTree(from, (await diskAt(from).lstat(from)).isDirectory());
}

export async function move(from: string, to: string): Promise<void> {
  try {
    await withEntry(from, (source) => withEntry(to, (target, disk) => disk.rename(source, target)));
  } catch (error) {
    if (errnoOf(error) !== 'EXDEV') throw Object.assign(error as Error, { path: isMissing(error) ? from : to });
    await moveByCopy(from, to);
  }
}
