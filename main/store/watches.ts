import type { Rule } from '../../shared/model/rule';
import type { Watch } from '../../shared/model/watch';
import type { Database } from './database';

export const WATCH_TABLES = `
  CREATE TABLE watches (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    watch TEXT NOT NULL
  ) STRICT;
`;

export type Probe =
  | { kind: 'command'; command: string }
  | { kind: 'url'; url: string }
  | { kind: 'tool'; server: string; tool: string; input: Record<string, unknown> };

/** What a probe gave. The text may be only its start. */
export interface Reading {
  hash: string;
  text: string;
}

export interface StoredWatch extends Watch {
  target: Probe | { kind: 'job'; id: string };
  /** The ceilings of the turn that set it, and leave for its probe alone. */
  rights: { allowShell: boolean; allowWrite: boolean; rules: Rule[] };
  seen: Reading | null;
  dueAt: number;
  /** Checks in a row that have failed. */
  failures: number;
  /** What the conversation has yet to be told. */
  news: string | null;
}

export class WatchStore {
  constructor(private readonly database: Database) {}

  all(): StoredWatch[] {
    return this.database.all<{ watch: string }>('SELECT watch FROM watches').map(({ watch }) => JSON.parse(watch));
  }

  save(watch: StoredWatch): void {
    this.database.run(
      'INSERT OR REPLACE INTO watches VALUES (?, ?, ?)',
      watch.id,
      watch.conversationId,
      JSON.stringify(watch),
    );
  }

  remove(id: string): void {
    this.database.run('DELETE FROM watches WHERE id = ?', id);
  }
}
