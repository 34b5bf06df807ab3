import type { Phase } from '../../shared/model/terminal';

export const OUTCOMES = ['prompt', 'match', 'idle', 'exited', 'timeout', 'queued', 'human_required'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Input is `queued` while the owner has the keyboard, and not taken at all at a password prompt. */
export type Delivery = 'written' | 'queued' | 'human_required';

export interface WriteOptions {
  origin?: 'agent' | 'human';
  enter?: boolean;
  /** Withdraws it if it is still queued. */
  signal?: AbortSignal;
}

export interface WaitOptions {
  /** Literal texts, any of which ends the wait. */
  match?: readonly string[];
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface View {
  text: string;
  /** The lines of `text` that differ from the view before. */
  changes: { row: number; text: string }[];
  cursor: { row: number; col: number };
  cols: number;
  rows: number;
  phase: Phase;
  cwd: string;
}

export interface WaitResult {
  outcome: Outcome;
  view: View;
  exitCode?: number;
  matched?: string;
  note?: string;
}
