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

export type ChatBody =
  | { kind: 'message'; text: string; level: Level }
  | { kind: 'notification'; title: string; text: string }
  | QuestionBody
  /** What the owner typed. `received` turns true when the agent has taken it. */
  | { kind: 'owner'; text: string; received: boolean };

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
