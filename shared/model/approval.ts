import type { Effect } from './effect';
import type { Rule } from './rule';

/** A call that waits for the owner. Show every string in it through `makeVisible`. */
export interface Approval {
  id: string;
  agentId: string;
  agentLabel: string;
  method: string;
  /** The action in plain words. */
  summary: string;
  /** The effects that need a yes, with whole commands and resolved paths. */
  effects: Effect[];
  /** What would change, as a unified diff. */
  diff?: string;
  /** Anything else that the owner should see first, such as a request's body. */
  detail?: string;
  /** What "always" would save. Empty when that answer is not on offer. */
  rules: Rule[];
  createdAt: number;
  expiresAt: number;
}

export const APPROVAL_ANSWERS = ['once', 'always', 'no'] as const;

export type ApprovalAnswer = (typeof APPROVAL_ANSWERS)[number];
