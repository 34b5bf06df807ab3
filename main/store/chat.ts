import type { ChatBody, ChatEntry, Thread } from '../../shared/model/chat';
import type { Database } from './database';

type Row = Omit<ChatEntry, 'body'> & { body: string };

const SELECT = 'SELECT id, thread_id AS threadId, time, body FROM chat';

function toEntry(row: Row): ChatEntry {
  return { ...row, body: JSON.parse(row.body) as ChatBody };
}

/** Someone has yet to act on it. */
function unsettled(body: ChatBody): number {
  if (body.kind === 'owner') return Number(!body.received);
  if (body.kind === 'answer') return Number(body.streaming);
  return Number('status' in body && (body.status === 'waiting' || body.status === 'running'));
}

export class ChatStore {
  constructor(private readonly database: Database) {}

  threads(): Thread[] {
    return this.database.all('SELECT id, title, unread, last_at AS lastAt FROM threads');
  }

  saveThread({ id, title, unread, lastAt }: Thread): void {
    this.database.run('REPLACE INTO threads VALUES (?, ?, ?, ?)', id, title, unread, lastAt);
  }

  /** Adds an entry at the thread's `lastAt`, and saves the thread with it. */
  add<Body extends ChatBody>(thread: Thread, body: Body): ChatEntry<Body> {
    return this.database.transaction(() => {
      this.saveThread(thread);
      const sql = 'INSERT INTO chat (thread_id, time, body, unsettled) VALUES (?, ?, ?, ?)';
      const id = this.database.run(sql, thread.id, thread.lastAt, JSON.stringify(body), unsettled(body));
      return { id, threadId: thread.id, time: thread.lastAt, body };
    });
  }

  update({ id, body }: ChatEntry): void {
    this.database.run(
      'UPDATE chat SET body = ?, unsettled = ? WHERE id = ?',
      JSON.stringify(body),
      unsettled(body),
      id,
    );
  }

  page(threadId: string, before: number | undefined, limit: number): ChatEntry[] {
    const sql = `${SELECT} WHERE thread_id = ? AND id < ? ORDER BY id DESC LIMIT ?`;
    return this.database.all<Row>(sql, threadId, before ?? Number.MAX_SAFE_INTEGER, limit).map(toEntry);
  }

  copy(fromThreadId: string, toThreadId: string): void {
    const entries = 'SELECT ?, time, body, 0 FROM chat WHERE thread_id = ? AND NOT unsettled ORDER BY id';
    this.database.run(`INSERT INTO chat (thread_id, time, body, unsettled) ${entries}`, toThreadId, fromThreadId);
  }

  remove(threadId: string): void {
    this.database.transaction(() => {
      this.database.run('DELETE FROM chat WHERE thread_id = ?', threadId);
      this.database.run('DELETE FROM threads WHERE id = ?', threadId);
    });
  }

  allUnsettled(): ChatEntry[] {
    return this.database.all<Row>(`${SELECT} INDEXED BY chat_unsettled WHERE unsettled`).map(toEntry);
  }

  /** Questions without an answer, work in progress, and messages that their agent has not taken. Oldest first. */
  unsettled(threadId: string): ChatEntry[] {
    const sql = `${SELECT} INDEXED BY chat_unsettled WHERE unsettled AND thread_id = ? ORDER BY id`;
    return this.database.all<Row>(sql, threadId).map(toEntry);
  }
}
