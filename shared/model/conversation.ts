import type { Mode } from './mode';

export const BUILTIN_RUNNER = 'builtin';
export const DEFAULT_FULL_ACCESS_TURNS = 100;

export interface Usage {
  /** Prompt tokens that were neither read from a cache nor written to one. */
  input: number;
  /** Reasoning included. */
  output: number;
  reasoning: number;
  cacheRead: number;
  cacheWrite: number;
  /** In US dollars. Null when the model's price is not known. */
  cost: number | null;
}

export const NO_USAGE: Usage = { input: 0, output: 0, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    reasoning: a.reasoning + b.reasoning,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

/** "12.3K in (9K cached) · 410 out · $0.02", or nothing if nothing was used. */
export function describeUsage({ input, output, cacheRead, cacheWrite, cost }: Usage): string {
  const sent = input + cacheRead + cacheWrite;
  if (sent + output === 0) return '';
  const { format } = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
  const cached = cacheRead > 0 ? ` (${format(cacheRead)} cached)` : '';
  const price = cost ? ` · $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : '';
  return `${format(sent)} in${cached} · ${format(output)} out${price}`;
}

/** Work that Gangway runs for the owner. Its id is also that of its chat thread, and its agent id in calls. */
export interface Conversation {
  id: string;
  runner: string;
  /** Null follows the setting, or the runner's own choice. */
  model: string | null;
  /** In place of the usual address of that model's provider. */
  baseUrl?: string;
  workspace: string;
  /** Null follows the host's default. */
  mode: Mode | null;
  /** Turns until Full access falls back to Auto. */
  fullAccessTurns: number;
  origin: 'chat' | 'cli' | 'office';
  /** The turn in progress. Its `mode` is null unless the turn was given one of its own. */
  turn: { startedAt: number; mode: Mode | null } | null;
  usage: Usage;
}

export interface RunnerSummary {
  name: string;
  title: string;
}

export const TODO_STATUSES = ['pending', 'in_progress', 'completed', 'cancelled'] as const;

export interface Todo {
  content: string;
  status: (typeof TODO_STATUSES)[number];
}

/** One tool call, as it stands. */
export interface ToolCard {
  /** Unique among the calls that are in progress in a turn. */
  callId: string;
  tool: string;
  /** What it acts on, in a line: a path, a command. */
  title: string;
  /** Who made the call, if not the conversation's own runner: "Claude Code", a sub-task's name. */
  via?: string;
  input: unknown;
  status: 'running' | 'completed' | 'error';
  /** It failed for want of permission. */
  refused?: boolean;
  /** The result, or the error. */
  output?: string;
  diff?: string;
}

/** All that a runner reports while it works. Chat, `gangway run` and the office each show these their own way. */
export type TurnEvent =
  | { type: 'step-start' }
  | { type: 'step-finish'; reason: string; usage: Usage }
  /** More of the agent's words. Any other event ends the paragraph. */
  | { type: 'text'; text: string }
  /** A new call, or a new version of one. */
  | { type: 'tool'; card: ToolCard }
  | { type: 'todos'; todos: Todo[] }
  /** Gangway's own words, such as that a request is being retried. */
  | { type: 'notice'; title: string; text?: string };

export interface TurnResult {
  outcome: 'natural' | 'max_iterations' | 'stopped' | 'error';
  /** The agent's last words. */
  text: string;
  error: string | null;
  usage: Usage;
}
