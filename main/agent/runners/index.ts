import type { RunnerEntry } from '../runner';

/** Each is loaded when its first turn starts. */
export const RUNNERS: readonly RunnerEntry[] = [];
