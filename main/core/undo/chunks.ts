import { hash as digest } from 'node:crypto';
import { mkdirSync, statfsSync } from 'node:fs';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { failure } from '../../../shared/rpc/errors';
import type { OpenFile } from '../../os/open-file';
import { Pace } from '../../os/pace';
import type { UndoStore } from '../../store/undo';
import type { UndoLimits } from './limits';
import { parse } from './version';

// A log that grows, or a database that changes a page, costs one new chunk and not a whole copy.
const CHUNK_BYTES = 1024 * 1024;
// Up to this size a row is quicker than a file, and wastes less.
const MAX_ROW_BYTES = 32 * 1024;
const HASH_LENGTH = 40;

function hashOf(bytes: Uint8Array): string {
  return digest('sha256', bytes).slice(0, HASH_LENGTH);
}

function* hashesIn(content: string): Generator<string> {
  for (let at = 0; at < content.length; at += HASH_LENGTH) yield content.slice(at, at + HASH_LENGTH);
}

/** The contents of files, each piece kept once. Use it from one task at a time. */
export class Chunks {
  /** Bytes held. Known after the first sweep. */
  total = 0;
  private readonly unsaved = new Map<string, Buffer | number>();

  constructor(
    private readonly store: UndoStore,
    private readonly folder: string,
    private readonly limits: UndoLimits,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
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
  async keep(file: OpenFile, pace: Pace): Promise<string> {
    let content = '';
    for (let start = 0; start < file.stats.size; start += CHUNK_BYTES) {
      if (pace.due) await pace.rest();
      const bytes = await file.read(start, start + CHUNK_BYTES);
      if (bytes.length === 0) break;
      const hash = hashOf(bytes);
      content += hash;
      if (this.unsaved.has(hash) || this.store.hasChunk(hash)) continue;
      const isRow = bytes.length <= MAX_ROW_BYTES;
      if (!isRow) await this.writeFile(hash, bytes);
      this.unsaved.set(hash, isRow ? bytes : bytes.length);
      this.total += bytes.length;
    }
    return content;
  }

  /** Commits the new chunks together with whatever names them. */
  save(alongside: () => void): void {
    this.store.transaction(() => {
      for (const [hash, kept] of this.unsaved) {
        if (typeof kept === 'number') this.store.addChunk(hash, kept, null);
        else this.store.addChunk(hash, kept.length, kept);
      }
      alongside();
    });
    this.unsaved.clear();
  }

  async *read(content: string): AsyncGenerator<Uint8Array> {
    for (const hash of hashesIn(content)) {
      const bytes = this.store.chunk(hash) ?? (await readFile(join(this.folder, hash)).catch(() => undefined));
      if (!bytes || hashOf(bytes) !== hash) throw failure('damaged', "Gangway's copy of it is missing or damaged");
      yield bytes;
    }
  }

  /** Removes what no version names any more. */
  async sweep(signal: AbortSignal): Promise<void> {
    const pace = new Pace(signal);
    const named = new Set(this.unsaved.keys());
    for (const versions of this.store.versions()) {
      for (const version of versions) {
        if (version?.startsWith('file:')) for (const hash of hashesIn(parse(version).content)) named.add(hash);
      }
      if (pace.due) await pace.rest();
    }
    let total = 0;
    for (const page of this.store.chunks()) {
      this.store.transaction(() => {
        for (const { hash, size } of page) {
          if (named.has(hash)) total += size;
          else this.store.removeChunk(hash);
        }
      });
      if (pace.due) await pace.rest();
    }
    this.total = total;
    for (const name of await readdir(this.folder)) if (!named.has(name)) await rm(join(this.folder, name));
  }

  private async writeFile(hash: string, bytes: Buffer): Promise<void> {
    try {
      await writeFile(join(this.folder, hash), bytes, { mode: 0o600 });
    } catch (error) {
      // Not to be taken for a fault in the file that is being kept.
      throw failure('undo_failed', (error as Error).message);
    }
  }
}
