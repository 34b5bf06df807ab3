/**
 * `allowed` by the mode, by a saved `rule`, or `approved` when asked; `waiting` for the owner;
 * `denied` by the owner, `expired` unanswered, `refused` without asking, or `invalid` before any decision.
 */
export const DECISIONS = ['allowed', 'rule', 'approved', 'waiting', 'denied', 'expired', 'refused', 'invalid'] as const;

export type Decision = (typeof DECISIONS)[number];

export interface LogRow {
  id: number;
  time: number;
  agentId: string;
  agentLabel: string;
  method: string;
  /** The action in plain words. */
  summary: string;
  decision: Decision;
  /** `interrupted` means that the host died during the call. */
  status: 'running' | 'ok' | 'error' | 'interrupted';
  durationMs: number | null;
  /** In a query's rows: how many changes to files it made, and how many of those have been undone. */
  changes?: number;
  undone?: number;
}

export interface LogDetail extends LogRow {
  /** The parameters as JSON, with long values clipped and secrets masked. */
  params: string;
  error: string | null;
  diff: string | null;
  output: string | null;
}

export interface LogFilter {
  agentId?: string;
  decision?: Decision;
  /** Sought in the summary, method and agent label. */
  search?: string;
}
