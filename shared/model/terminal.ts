/** What an agent may do in a terminal: read and type, only read, or neither. */
export const ACCESS_LEVELS = ['collaborate', 'observe', 'sealed'] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

/** At the shell's `prompt`; `running` a program; `idle` while that waits for input, or for a `password`; `exited`. */
export const PHASES = ['prompt', 'running', 'idle', 'password', 'exited'] as const;
export type Phase = (typeof PHASES)[number];

export const SIZE_LIMITS = { least: 2, cols: 500, rows: 300 };

/** The nearest size that a terminal may have. */
export function allowedSize(cols: number, rows: number): { cols: number; rows: number } {
  const within = (count: number, most: number): number => Math.min(Math.max(count, SIZE_LIMITS.least), most);
  return { cols: within(cols, SIZE_LIMITS.cols), rows: within(rows, SIZE_LIMITS.rows) };
}

export interface QueuedInput {
  id: number;
  text: string;
}

export interface TerminalInfo {
  id: string;
  name: string;
  openedBy: 'owner' | 'agent';
  /** The agent that opened it, or that the owner has shared it with. */
  agentId: string | null;
  access: Access;
  sandboxed: boolean;
  /** `gangway share` shows it in a terminal of the owner's own, which has the keyboard unless that is `held`. */
  attached: boolean;
  phase: Phase;
  /** The program that waits for input, where the system tells. */
  program: string | null;
  cwd: string;
  cols: number;
  rows: number;
  /** Of the last command, or of the terminal itself once it has exited. */
  exitCode: number | null;
  /** The owner has it while they type, or `held` until they hand it back. */
  keyboard: 'agent' | 'owner' | 'held';
  queue: QueuedInput[];
  agentTypedAt: number | null;
}

/** A stretch of what a viewer must draw. */
export type Stroke = string | { cols: number; rows: number };

export interface FeedPage {
  /** The viewer is new or has fallen behind, so the strokes draw everything on a blank screen. */
  reset: boolean;
  strokes: Stroke[];
  /** For the next read. Null once nothing more will come. */
  cursor: number | null;
}

export interface JobInfo {
  id: string;
  agentId: string;
  command: string;
  cwd: string;
  sandboxed: boolean;
  startedAt: number;
  endedAt: number | null;
  exitCode: number | null;
  signal: string | null;
}

export interface OutputPage {
  output: string;
  /** Where `output` starts, in bytes. Later than asked for if that part is no longer kept. */
  offset: number;
  nextOffset: number;
  /** All that the job has printed so far, in bytes. */
  size: number;
}
