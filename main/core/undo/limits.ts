const MIB = 1024 * 1024;
const HOUR_MS = 3_600_000;

export interface UndoLimits {
  /** No copy is kept of a larger file. */
  fileBytes: number;
  /** For all copies, of current files and of past ones. */
  totalBytes: number;
  /** No large file is copied if that would leave the disk with less than this. */
  freeBytes: number;
  changes: number;
  maxAgeMs: number;
  /** A change this recent is never dropped to make room. */
  minAgeMs: number;
  /** Work that is over this soon leaves the owner little chance of saving a file in the middle of it. */
  briefMs: number;
}

export const DEFAULT_LIMITS: UndoLimits = {
  fileBytes: 512 * MIB,
  totalBytes: 8192 * MIB,
  freeBytes: 1024 * MIB,
  changes: 1_000_000,
  maxAgeMs: 14 * 24 * HOUR_MS,
  minAgeMs: HOUR_MS,
  briefMs: 5000,
};
