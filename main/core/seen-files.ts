import type { Stats } from 'node:fs';
import type { Caller } from './caller';

interface Version {
  size: number;
  mtimeMs: number;
  /** Known if the agent saw the whole file. With it, saving the same text again is no change. */
  checksum: number | undefined;
}

const MAX_FILES = 10_000;
const byAgent = new WeakMap<AbortSignal, SeenFiles>();

/** The version of each file that one agent last read or wrote, so that it cannot overwrite a newer one unawares. */
export class SeenFiles {
  private readonly versions = new Map<string, Version>();

  static by({ lifetime }: Pick<Caller, 'lifetime'>): SeenFiles {
    let seen = byAgent.get(lifetime);
    if (!seen) byAgent.set(lifetime, (seen = new SeenFiles()));
    return seen;
  }

  note(path: string, { size, mtimeMs }: Stats, checksum?: number): void {
    this.versions.delete(path);
    this.versions.set(path, { size, mtimeMs, checksum });
    if (this.versions.size > MAX_FILES) this.versions.delete(this.versions.keys().next().value ?? '');
  }

  forget(path: string): void {
    this.versions.delete(path);
  }

  /** For a file that the agent's own command changed, starting from `old`. */
  forgetIfSeen(path: string, old: Pick<Stats, 'size' | 'mtimeMs'>): void {
    if (!this.isStale(path, old)) this.forget(path);
  }

  isStale(path: string, stats: Pick<Stats, 'size' | 'mtimeMs'>, checksum?: number): boolean {
    const seen = this.versions.get(path);
    if (!seen) return false;
    if (seen.size !== stats.size) return true;
    return checksum !== undefined && seen.checksum !== undefined
      ? checksum !== seen.checksum
      : seen.mtimeMs !== stats.mtimeMs;
  }
}
