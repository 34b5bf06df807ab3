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
    // Whoever asked these went with the last host.
    for (const entry of threads.flatMap(({ id }) => store.unsettled(id))) {
      if (entry.body.kind === 'question') store.update({ ...entry, body: { ...entry.body, status: 'withdrawn' } });
    }
  }

  post<Body extends ChatBody>(threadId: string, body: Body): ChatEntry<Body> {
    const { threads, agents } = this.events.state;
    const title = agents[threadId]?.label;
    if (title === undefined) throw failure('not_found', 'That agent is no longer paired, so it cannot be written to.');
    const unread = body.kind === 'owner' ? 0 : (threads[threadId]?.unread ?? 0) + 1;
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

  private revise(entry: ChatEntry): void {
    this.events.publish({ type: 'chat', entry });
    this.store.update(entry);
  }
}
