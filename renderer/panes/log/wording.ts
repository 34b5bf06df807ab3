import type { Decision, LogRow } from '../../../shared/model/log';
import type { Tone } from '../../ui/status';

export const DECISION_LOOKS: Record<Decision, { name: string; tone: Tone; meaning: string }> = {
  allowed: { name: 'Allowed', tone: 'neutral', meaning: 'Allowed by its mode' },
  rule: { name: 'By rule', tone: 'accent', meaning: 'Allowed by a saved rule' },
  approved: { name: 'Approved', tone: 'success', meaning: 'You approved it' },
  waiting: { name: 'Waiting', tone: 'warn', meaning: 'Waiting for your answer' },
  denied: { name: 'Denied', tone: 'danger', meaning: 'You denied it' },
  expired: { name: 'Expired', tone: 'warn', meaning: 'It was not answered in time' },
  refused: { name: 'Refused', tone: 'danger', meaning: 'Refused without asking' },
  invalid: { name: 'Invalid', tone: 'warn', meaning: 'The call was not valid' },
};

/** It was let through, and then went wrong. */
export function hasFailed({ status, decision }: LogRow): boolean {
  return status === 'error' && ['allowed', 'rule', 'approved'].includes(decision);
}

export function formatDuration({ status, decision, durationMs }: LogRow): string {
  if (status === 'interrupted') return 'Interrupted';
  if (durationMs === null) return status === 'running' && decision !== 'waiting' ? 'Running' : '';
  if (durationMs < 1) return '<1 ms';
  if (durationMs < 1000) return `${Math.round(durationMs)} ms`;
  return durationMs < 60_000 ? `${(durationMs / 1000).toFixed(1)} s` : `${(durationMs / 60_000).toFixed(1)} min`;
}
