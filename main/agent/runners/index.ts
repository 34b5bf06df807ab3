import { BUILTIN_RUNNER } from '../../../shared/model/conversation';
import type { RunnerEntry } from '../runner';

/** Each is loaded when its first turn starts. */
export const RUNNERS: readonly RunnerEntry[] = [
  { name: BUILTIN_RUNNER, title: 'Gangway', load: async () => (await import('../builtin/loop')).builtinRunner },
];
