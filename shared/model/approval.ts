import type { Effect } from './effect';
import { REGISTRY_HOSTS } from './registries';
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

/** `registries` is an "always" to every package registry at once. */
export const APPROVAL_ANSWERS = ['once', 'always', 'registries', 'no'] as const;

export type ApprovalAnswer = (typeof APPROVAL_ANSWERS)[number];

/** Whether `registries` is on offer as an answer. */
export function isForRegistry({ effects }: Approval): boolean {
  return (
    effects.length > 0 && effects.every((effect) => effect.kind === 'network' && REGISTRY_HOSTS.includes(effect.host))
  );
}
