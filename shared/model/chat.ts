import type { Todo, ToolCard, TurnResult } from './conversation';

export const LEVELS = ['info', 'success', 'warn', 'error'] as const;

export type Level = (typeof LEVELS)[number];

export interface QuestionBody {
  kind: 'question';
  text: string;
  defaultResponse: string | null;
  expiresAt: number;
  status: 'waiting' | 'answered' | 'timed-out' | 'withdrawn';
  response: string | null;
}

export interface TurnEndBody extends Omit<TurnResult, 'text'> {
  kind: 'turn-end';
  startedAt: number;
  /** Some call may have changed files, so there may be something to undo. */
  acted: boolean;
}

export type ChatBody =
  | { kind: 'message'; text: string; level: Level }
  | { kind: 'notification'; title: string; text: string }
  | QuestionBody
  /** What the owner typed. `received` turns true when the agent has taken it. */
  | { kind: 'owner'; text: string; received: boolean }
  /** A runner's words in a conversation. */
  | { kind: 'answer'; text: string; streaming: boolean }
  | ({ kind: 'tool' } & ToolCard)
  | { kind: 'todos'; todos: Todo[] }
  /** Neither the owner's words nor the agent's: what a watch saw, or what Gangway did. */
  | { kind: 'notice'; title: string; text: string }
  | TurnEndBody;

export interface ChatEntry<Body extends ChatBody = ChatBody> {
  /** Rises with time, across all threads. */
  id: number;
  threadId: string;
  time: number;
  body: Body;
}

/** A thread outlives its agent, so that a revoked agent's words can still be read. */
export interface Thread {
  id: string;
  title: string;
  unread: number;
  lastAt: number;
}
