import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { lstat, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { TaskFiles } from '../../shared/model/office';
import { failure } from '../../shared/rpc/errors';
import { MAX_FILES, type TaskFolder } from './task-folder';

export interface Archive {
  path: string;
  size: number;
  fileCount: number;
  withheld: TaskFiles['withheld'];
}

const MAX_ZIP_BYTES = 100 * 1024 * 1024;
const MAX_EXPANDED_BYTES = 500_000_000;

function overLimit(limit: string): Error {
  return failure('too_large', `The task's files cannot be delivered: the office takes at most ${limit}.`);
}

export function archivePath(folder: TaskFolder): string {
  return `${folder.path}.zip`;
}

/** Streams a task's folder into a ZIP beside it. On disk its size is known, and an upload can be tried again. */
export async function packArchive(folder: TaskFolder, signal?: AbortSignal): Promise<Archive> {
  const listing = await folder.list(signal);
  if (listing.files.length > MAX_FILES) throw overLimit('5,000 files');
  if (listing.files.reduce((sum, { size }) => sum + size, 0) > MAX_EXPANDED_BYTES) throw overLimit('500 MB of files');
  const { files, withheld } = await folder.screen(listing, signal);

  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): void => void output.destroy(error);
  const path = archivePath(folder);
  const draft = `${path}.${randomUUID()}`;
  const stats = await Promise.all(files.map((file) => lstat(join(folder.path, file.path))));
  let size = 0;
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      if ((size += chunk.length) > MAX_ZIP_BYTES) throw overLimit('100 MiB once zipped');
      yield chunk;
    }
  }

  try {
    const written = pipeline(output, counted, createWriteStream(draft), { signal });
    zip.on('error', fail);
    for (const [index, file] of files.entries()) {
      const { mtime, mode = 0 } = stats[index] ?? {};
      zip.addReadStreamLazy(file.path, { mtime, mode: mode & 0o100 ? 0o100755 : 0o100644 }, (provide) =>
        provide(null, folder.stream(file.path).on('error', fail)),
      );
    }
    zip.end();
    await written;
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  return { path, size, fileCount: files.length, withheld };
}
