import { z } from 'zod';
import { SIZE_LIMITS } from './terminal';

export const terminalSize = z.object({
  cols: z.int().min(SIZE_LIMITS.least).max(SIZE_LIMITS.cols),
  rows: z.int().min(SIZE_LIMITS.least).max(SIZE_LIMITS.rows),
});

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
