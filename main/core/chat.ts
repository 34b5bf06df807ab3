import type { ChatBody, ChatEntry, QuestionBody } from '../../shared/model/chat';
import { failure, refusal } from '../../shared/rpc/errors';
import type { ChatStore } from '../store/chat';
import type { Caller } from './caller';
import type { Events } from './events';
import type { Notices } from './notices';
import { waitUntil } from './signals';

export interface InboxMessage {
  text: string;
  timestamp: number;
}

const MAX_QUESTIONS_PER_AGENT = 50;

/** An entry as it is left when whoever was at work on it has gone. */
export function abandoned(body: ChatBody): ChatBody {
  if (body.kind === 'question') return { ...body, status: 'withdrawn' };
  if (body.kind === 'answer') return { ...body, streaming: false };
  if (body.kind === 'tool') return { ...body, status: 'error', output: 'The turn ended before this call did.' };
  return body;
}

/** What agents and the owner say to each other: a thread for each agent, kept across restarts. */
export class Chat {
  private readonly questions = new Map<number, (response: string) => void>();
  private readonly inboxWatchers = new Set<{ threadId: string; onMessage(): void }>();

  constructor(
    private readonly store: ChatStore,
    private readonly events: Events,
    private readonly notices: Notices,
  ) {
    const threads = store.threads();
    events.set({ threads: Object.fromEntries(threads.map((thread) => [thread.id, thread])) });
    // Whoever began these went with the last host.
    for (const entry of store.allUnsettled()) store.update({ ...entry, body: abandoned(entry.body) });
  }

  /** Makes a thread that belongs to no paired agent, or renames one. */
  setTitle(id: string, title: string): void {
    const thread = { unread: 0, lastAt: Date.now(), ...this.events.state.threads[id], id, title };
    this.store.saveThread(thread);
    this.events.publish({ type: 'thread', thread });
  }

  copyEntries(fromThreadId: string, toThreadId: string): void {
    this.store.copy(fromThreadId, toThreadId);
  }

  removeThread(id: string): void {
    const { [id]: _removed, ...threads } = this.events.state.threads;
    this.store.remove(id);
    this.events.set({ threads });
  }

  post<Body extends ChatBody>(threadId: string, body: Body): ChatEntry<Body> {
    const { threads, agents, conversations } = this.events.state;
    const title = conversations[threadId] ? threads[threadId]?.title : agents[threadId]?.label;
    if (title === undefined) throw failure('not_found', 'That agent is no longer paired, so it cannot be written to.');
    const unread = body.kind === 'owner' ? 0 : (threads[threadId]?.unread ?? 0) + Number(this.isNews(threadId, body));
    const thread = { id: threadId, title, unread, lastAt: Date.now() };
    const entry = this.store.add(thread, body);
    this.events.publish({ type: 'thread', thread });
    this.events.publish({ type: 'chat', entry });
    return entry;
  }

  /** Gives the owner's answer, or undefined if none came in time. */
  async ask(
    caller: Caller,
    text: string,
    defaultResponse: string | null,
    timeoutMs: number,
  ): Promise<string | undefined> {
    const { agentId, label, signal } = caller;
    if (this.events.state.questions.filter(({ threadId }) => threadId === agentId).length >= MAX_QUESTIONS_PER_AGENT) {
      throw refusal('too_many_questions', `${MAX_QUESTIONS_PER_AGENT} of your questions already wait for the owner.`);
    }
    const expiresAt = Date.now() + timeoutMs;
    const entry = this.post<QuestionBody>(agentId, {
      kind: 'question',
      text,
      defaultResponse,
      expiresAt,
      status: 'waiting',
      response: null,
    });
    void this.notices.show(`question ${agentId}`, {
      title: `${label} asks`,
      body: text,
      urgency: 'normal',
      destination: { pane: 'chat', id: agentId },
    });

    let ending: Pick<QuestionBody, 'status' | 'response'> = { status: 'withdrawn', response: null };
    try {
      const response = await waitUntil<string>(timeoutMs, signal, (settle) => {
        this.questions.set(entry.id, (typed) => settle(typed || (defaultResponse ?? '')));
        return () => this.questions.delete(entry.id);
      });
      ending = { status: response === undefined ? 'timed-out' : 'answered', response: response ?? null };
      return response;
    } finally {
      this.revise({ ...entry, body: { ...entry.body, ...ending } });
    }
  }

  answer(entryId: number, response: string): void {
    const settle = this.questions.get(entryId);
    if (!settle)
      throw failure('not_waiting', 'That question is no longer waiting. Send your answer as a message instead.');
    settle(response);
  }

  /** The owner writes to an agent, which need not be connected. */
  send(threadId: string, text: string): void {
    this.post(threadId, { kind: 'owner', text, received: false });
    for (const watcher of this.inboxWatchers) if (watcher.threadId === threadId) watcher.onMessage();
  }

  /** What the owner has written since this was last called. */
  takeInbox(threadId: string): InboxMessage[] {
    return this.store.unsettled(threadId).flatMap(({ body, ...entry }) => {
      if (body.kind !== 'owner') return [];
      this.revise({ ...entry, body: { ...body, received: true } });
      return [{ text: body.text, timestamp: entry.time }];
    });
  }

  hasMail(threadId: string): boolean {
    return this.store.unsettled(threadId).some(({ body }) => body.kind === 'owner');
  }

  /** Returns the way to stop watching. */
  watchInbox(threadId: string, onMessage: () => void): () => void {
    const watcher = { threadId, onMessage };
    this.inboxWatchers.add(watcher);
    return () => this.inboxWatchers.delete(watcher);
  }

  history(threadId: string, before: number | undefined, limit: number): ChatEntry[] {
    return this.store.page(threadId, before, limit);
  }

  markRead(threadId: string): void {
    const unreadThread = this.events.state.threads[threadId];
    if (!unreadThread?.unread) return;
    const thread = { ...unreadThread, unread: 0 };
    this.store.saveThread(thread);
    this.events.publish({ type: 'thread', thread });
  }

  revise(entry: ChatEntry): void {
    this.events.publish({ type: 'chat', entry });
    this.store.update(entry);
  }

  /** Of a conversation, only a question or the end of a turn, and the latter only if nothing else has shown it. */
  private isNews(threadId: string, { kind }: ChatBody): boolean {
    const origin = this.events.state.conversations[threadId]?.origin;
    return origin === undefined || kind === 'question' || (kind === 'turn-end' && origin === 'chat');
  }
}
