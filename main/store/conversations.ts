import type { Conversation } from '../../shared/model/conversation';
import type { Rule, SavedRule } from '../../shared/model/rule';
import type { Database } from './database';

export const CONVERSATION_TABLES = `
  CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL
  ) STRICT;

  CREATE TABLE model_messages (
    id INTEGER PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    message TEXT NOT NULL
  ) STRICT;
  CREATE INDEX model_messages_by_conversation ON model_messages (conversation_id, id);

  CREATE TABLE own_rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rule TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;
`;

export interface StoredConversation extends Conversation {
  /** What the runner needs in order to go on. */
  resumeId: string | null;
  /** `resumeId` was copied from another conversation, which must stay as it is. */
  forked: boolean;
}

export class ConversationStore {
  constructor(private readonly database: Database) {}

  all(): StoredConversation[] {
    const rows = this.database.all<{ conversation: string }>('SELECT conversation FROM conversations');
    return rows.map(({ conversation }) => JSON.parse(conversation) as StoredConversation);
  }

  save(conversation: StoredConversation): void {
    const sql =
      'INSERT INTO conversations VALUES (?, ?) ON CONFLICT DO UPDATE SET conversation = excluded.conversation';
    this.database.run(sql, conversation.id, JSON.stringify(conversation));
  }

  remove(id: string): void {
    this.database.run('DELETE FROM conversations WHERE id = ?', id);
  }

  /** What the built-in agent's model has been told and has said. */
  messages(conversationId: string): unknown[] {
    const sql = 'SELECT message FROM model_messages WHERE conversation_id = ? ORDER BY id';
    return this.database.all<{ message: string }>(sql, conversationId).map(({ message }) => JSON.parse(message));
  }

  addMessages(conversationId: string, messages: readonly unknown[]): void {
    const sql = 'INSERT INTO model_messages (conversation_id, message) VALUES (?, ?)';
    this.database.transaction(() => {
      for (const message of messages) this.database.run(sql, conversationId, JSON.stringify(message));
    });
  }

  replaceMessages(conversationId: string, messages: readonly unknown[]): void {
    this.database.transaction(() => {
      this.database.run('DELETE FROM model_messages WHERE conversation_id = ?', conversationId);
      this.addMessages(conversationId, messages);
    });
  }

  rules(): SavedRule[] {
    const sql = 'SELECT id, rule, created_at AS createdAt FROM own_rules';
    const rows = this.database.all<Omit<SavedRule, 'rule'> & { rule: string }>(sql);
    return rows.map((row) => ({ ...row, rule: JSON.parse(row.rule) as Rule }));
  }

  addRule(rule: Rule): void {
    this.database.run('INSERT INTO own_rules (rule, created_at) VALUES (?, ?)', JSON.stringify(rule), Date.now());
  }

  removeRule(id: number): void {
    this.database.run('DELETE FROM own_rules WHERE id = ?', id);
  }
}
