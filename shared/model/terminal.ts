import { z } from 'zod';

/** What an agent may do in a terminal: read and type, only read, or neither. */
export const ACCESS_LEVELS = ['collaborate', 'observe', 'sealed'] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

/** At the shell's `prompt`; `running` a program; `idle` while that waits for input, or for a `password`; `exited`. */
export const PHASES = ['prompt', 'running', 'idle', 'password', 'exited'] as const;
export type Phase = (typeof PHASES)[number];

export const terminalSize = z.object({ cols: z.int().min(2).max(500), rows: z.int().min(2).max(300) });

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

export const TERMINAL_POLICIES = ['interactive-first', 'one-shot-first', 'terminal-only'] as const;

export const TERMINAL_ACTIONS = ['copy', 'paste', 'find', 'newTab', 'nextTab', 'leave'] as const;
export type TerminalAction = (typeof TERMINAL_ACTIONS)[number];

export const terminalSettings = z.object({
  terminalPolicy: z.enum(TERMINAL_POLICIES),
  /** Models are told to keep a REPL open, and not to run one-line scripts. */
  steerRepl: z.boolean(),
  leaseSeconds: z.number().min(0.1).max(600),
  scrollback: z.int().min(100).max(50_000),
  terminalTheme: z.enum(['app', 'light', 'dark']),
  terminalFont: z.string().max(200),
  terminalFontSize: z.int().min(8).max(32),
  terminalCursor: z.enum(['block', 'bar', 'underline']),
  terminalCursorBlinks: z.boolean(),
  terminalBell: z.enum(['none', 'flash', 'sound']),
  copyOnSelect: z.boolean(),
  /** Such as `Ctrl+Shift+F`, in place of the usual one. */
  terminalShortcuts: z.partialRecord(z.enum(TERMINAL_ACTIONS), z.string().max(60)),
});

export const DEFAULT_TERMINAL_SETTINGS: z.infer<typeof terminalSettings> = {
  terminalPolicy: 'interactive-first',
  steerRepl: false,
  leaseSeconds: 3,
  scrollback: 2000,
  terminalTheme: 'app',
  terminalFont: '',
  terminalFontSize: 13,
  terminalCursor: 'block',
  terminalCursorBlinks: false,
  terminalBell: 'flash',
  copyOnSelect: false,
  terminalShortcuts: {},
};
