import type { ReactNode } from 'react';
import { Badge, type Tone } from '../../ui/status';

const TONES: Record<string, Tone> = {
  connected: 'success',
  verified: 'success',
  completed: 'success',
  connecting: 'accent',
  working: 'accent',
  retrying: 'warn',
  interrupted: 'warn',
  replaced: 'danger',
  error: 'danger',
  failed: 'danger',
};

/** The state of a connection or a task. */
export function State({ state, detail }: { state: string; detail?: string }): ReactNode {
  const words = state.charAt(0).toUpperCase() + state.slice(1);
  return <Badge tone={TONES[state]}>{detail ? `${words}, ${detail}` : words}</Badge>;
}
