import { hash as digest, randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, rmSync, statfsSync, statSync, writeFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { failure, messageOf } from '../../../shared/rpc/errors';
import { type OpenFile, withFile } from '../../os/open-file';
import { Pace } from '../../os/pace';
import type { ChunkRow, UndoStore } from '../../store/undo';
import type { UndoLimits } from './limits';
import { parse } from './version';

// A log that grows, or a database that changes a page, costs one new chunk and not a whole copy.
const CHUNK_BYTES = 1024 * 1024;
// Up to this size the database is quicker than a file, and wastes less. Small chunks that come to more share a file.
export const SMALL_BYTES = 32 * 1024;
const HASH_LENGTH = 40;
const SHELF_LENGTH = 4;

/**
 * The small chunks of one folder share the start of their names, and so a page of the index. Spread all over it, each
 * would cost a page written. The folder counts by its last two names, so that worktrees still share their copies.
 */
function shelfOf(path: string): string {
  const folder = dirname(path);
  const tail = folder.slice(dirname(dirname(folder)).length);
  return crc32(tail).toString(16).padStart(SHELF_LENGTH, '0').slice(-SHELF_LENGTH);
}

function hashOf(bytes: Uint8Array, shelf: string): string {
  return shelf + digest('sha256', bytes).slice(shelf.length, HASH_LENGTH);
}

function* hashesIn(content: string): Generator<string> {
  for (let at = 0; at < content.length; at += HASH_LENGTH) yield content.slice(at, at + HASH_LENGTH);
}

/** The contents of files, as chunks that are named by their hash. Use it from one task at a time. */
export class Chunks {
  /** Bytes held. Known after the first sweep. */
  total = 0;
  private readonly folder: string;
  /** What waits for `save`: small chunks, and large ones that are in their files already. */
  private readonly small = new Map<string, Buffer>();
  private readonly written = new Map<string, ChunkRow>();

  constructor(
    private readonly store: UndoStore,
    folder: string,
    private readonly limits: UndoLimits,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folder = realpathSync.native(folder);
  }

  /** Whether a file of this size is kept, as part of `together` bytes. Small files, which are most people's work, are the last to be refused. */
  hasRoom(size: number, together = size): boolean {
    const { fileBytes, totalBytes, freeBytes } = this.limits;
    if (size > fileBytes) return false;
    if (size <= CHUNK_BYTES) return this.total + together <= totalBytes;
    const { bavail, bsize } = statfsSync(this.folder);
    return this.total + together <= totalBytes * 0.9 && bavail * bsize - together >= freeBytes;
  }

  /** Gives the content's name. It lasts once `save` has run. */
  async keep(path: string, file: OpenFile, pace: Pace): Promise<string> {
    let content = '';
    // A new buffer for each chunk would set off garbage collections that hold up the host.
    const reused = file.stats.size > CHUNK_BYTES ? Buffer.allocUnsafe(CHUNK_BYTES) : undefined;
    for (let start = 0; start < file.stats.size; start += CHUNK_BYTES) {
      if (pace.due) await pace.rest();
      const bytes = await file.read(start, start + CHUNK_BYTES, reused);
      if (bytes.length === 0) break;
      const isSmall = bytes.length <= SMALL_BYTES;
      const hash = hashOf(bytes, isSmall ? shelfOf(path) : '');
      content += hash;
      if (isSmall) this.small.set(hash, reused ? Buffer.from(bytes) : bytes);
      else if (!this.written.has(hash) && this.store.knownChunks([hash]).length === 0) {
        this.written.set(hash, { hash, size: bytes.length, file: this.writeFile(bytes), start: 0 });
        this.total += bytes.length;
      }
    }
    return content;
  }

  /** Commits the new chunks together with whatever names them. */
  save(alongside: () => void): void {
    let size = 0;
    try {
      this.store.transaction(() => {
        for (const known of this.store.knownChunks([...this.small.keys()])) this.small.delete(known);
        for (const bytes of this.small.values()) size += bytes.length;
        const file = size > SMALL_BYTES ? this.writeFile(Buffer.concat([...this.small.values()])) : null;
        let start = 0;
        for (const [hash, bytes] of this.small) {
          this.store.setChunk({ hash, size: bytes.length, file, start }, file ? null : bytes);
          start += bytes.length;
        }
        for (const row of this.written.values()) this.store.setChunk(row, null);
        alongside();
      });
    } finally {
      // After a fault the files are read again.
      this.small.clear();
    }
    this.total += size;
    this.written.clear();
  }

  async *read(content: string): AsyncGenerator<Uint8Array> {
    for (const hash of hashesIn(content)) {
      const bytes = await this.bytesOf(hash);
      if (!bytes || hashOf(bytes, hash.slice(0, SHELF_LENGTH)) !== hash) {
        throw failure('damaged', "Gangway's copy of it is missing or damaged");
      }
      yield bytes;
    }
  }

  /** Removes what no version names any more, and forgets what has gone from its file, so that it is copied again. */
  async sweep(signal: AbortSignal): Promise<void> {
    const pace = new Pace(signal);
    const named = new Set<string>();
    for (const versions of this.store.versions()) {
      for (const version of versions) {
        if (version?.startsWith('file:')) for (const hash of hashesIn(parse(version).content)) named.add(hash);
      }
      if (pace.due) await pace.rest();
    }
    const spoilt = new Set<string | null>();
    const sizes = new Map<string, number>();
    const isLost = ({ file, start, size }: ChunkRow): boolean => {
      if (!file) return false;
      if (!sizes.has(file)) sizes.set(file, statSync(join(this.folder, file), { throwIfNoEntry: false })?.size ?? 0);
      return (sizes.get(file) ?? 0) < start + size;
    };
    let hasDoubted = false;
    for (const page of this.store.chunks()) {
      const unused = page.filter((row) => !named.has(row.hash) || isLost(row));
      if (!hasDoubted && unused.some(({ hash }) => named.has(hash))) {
        this.store.doubtFiles();
        hasDoubted = true;
      }
      for (const { file } of unused) spoilt.add(file);
      this.store.transaction(() => unused.forEach(({ hash }) => this.store.removeChunk(hash)));
      if (pace.due) await pace.rest();
    }
    const files = new Set([...this.written.values()].map(({ file }) => file));
    let total = 0;
    for (const page of this.store.chunks()) {
      for (const row of page) {
        total += row.size;
        // What is left of a shared file moves to the database, so that the file can go.
        const bytes = row.file && spoilt.has(row.file) && (await this.bytesOf(row.hash));
        if (bytes) this.store.setChunk({ ...row, file: null }, bytes);
        else files.add(row.file);
        if (pace.due) await pace.rest();
      }
    }
    this.total = total;
    for (const name of await readdir(this.folder)) if (!files.has(name)) await rm(join(this.folder, name));
  }

  private async bytesOf(hash: string): Promise<Uint8Array | null | undefined> {
    const row = this.store.chunk(hash);
    if (!row?.file) return row?.bytes;
    const { file, start, size } = row;
    return withFile(join(this.folder, file), (open) => open.read(start, start + size)).catch(() => undefined);
  }

  /** Gives the new file's name. */
  private writeFile(bytes: Buffer): string {
    const name = randomUUID();
    try {
      writeFileSync(join(this.folder, name), bytes, { mode: 0o600 });
    } catch (error) {
      rmSync(join(this.folder, name), { force: true });
      // Not to be taken for a fault in the file that is being kept.
      throw failure('undo_failed', messageOf(error));
    }
    return name;
  }
}
