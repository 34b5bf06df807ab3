import type { Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Soon } from '../../shared/soon';
import { pacedChecksum } from '../os/pace';
import type { Caller } from './caller';

type Stamp = Pick<Stats, 'size' | 'mtimeMs'>;

interface Version extends Stamp {
  /** Known if the agent saw the whole file. With it, saving the same text again is no change. */
  checksum: Soon<number> | undefined;
}

const MAX_FILES = 10_000;
// Up to here a checksum takes less time than putting it off would.
const QUICK_BYTES = 64 * 1024;
const byAgent = new WeakMap<AbortSignal, SeenFiles>();

function checksumOf(bytes: Buffer): Soon<number> {
  return bytes.length > QUICK_BYTES ? pacedChecksum(bytes) : crc32(bytes);
}

/** The version of each file that one agent last read or wrote, so that it cannot overwrite a newer one unawares. */
export class SeenFiles {
  private readonly versions = new Map<string, Version>();

  static by({ lifetime }: Pick<Caller, 'lifetime'>): SeenFiles {
    let seen = byAgent.get(lifetime);
    if (!seen) byAgent.set(lifetime, (seen = new SeenFiles()));
    return seen;
  }

  /** `whole` is still being read until what this gives has settled. */
  note(path: string, { size, mtimeMs }: Stats, whole?: Buffer): Soon<unknown> {
    const checksum = whole && checksumOf(whole);
    this.versions.delete(path);
    this.versions.set(path, { size, mtimeMs, checksum });
    if (this.versions.size > MAX_FILES) this.versions.delete(this.versions.keys().next().value ?? '');
    return checksum;
  }

  forget(path: string): void {
    this.versions.delete(path);
  }

  /** For a file that the agent's own command changed, starting from `old`. */
  forgetIfSeen(path: string, old: Stamp): void {
    const seen = this.versions.get(path);
    if (seen?.size === old.size && seen.mtimeMs === old.mtimeMs) this.forget(path);
  }

  async isStale(path: string, stats: Stamp, whole?: Buffer): Promise<boolean> {
    const seen = this.versions.get(path);
    if (!seen) return false;
    if (seen.size !== stats.size) return true;
    if (!whole || seen.checksum === undefined) return seen.mtimeMs !== stats.mtimeMs;
    return (await checksumOf(whole)) !== (await seen.checksum);
  }
}
