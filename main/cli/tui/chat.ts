import type { Thread } from '../../../shared/model/chat';
import { oneLine } from '../../../shared/model/text';
import type { OwnerClient } from '../../../shared/owner/client';
import type { OwnerState } from '../../../shared/owner/state';
import { edit, screen, update } from './store';

/** The latest first. An agent that has said nothing has a thread too, so that the owner can write first. */
export function threadsOf({ threads, agents }: OwnerState): Thread[] {
  const silent = Object.values(agents)
    .filter(({ id }) => !threads[id])
    .map(({ id, label, pairedAt }) => ({ id, title: label, unread: 0, lastAt: pairedAt }));
  return [...Object.values(threads), ...silent].sort((a, b) => b.lastAt - a.lastAt);
}

function select(threadId: string): void {
  if (threadId !== screen().threadId) update({ threadId, entries: [], scroll: 0 });
}

export function stepThread(step: number): void {
  const threads = threadsOf(screen().host);
  const next = threads.at((threads.findIndex(({ id }) => id === screen().threadId) + step) % threads.length);
  if (next) select(next.id);
}

/** Opens the line for the selected thread: an answer if it has a question waiting, else a message. */
export function compose(owner: OwnerClient): void {
  const { host, threadId } = screen();
  const thread = threadsOf(host).find(({ id }) => id === threadId);
  if (!thread) return;
  const question = host.questions.find((waiting) => waiting.threadId === thread.id);
  if (!question) {
    return edit(`To ${oneLine(thread.title, 24)}`, '', async (text) => {
      if (text.trim()) await owner.call('chat.send', { threadId: thread.id, text });
    });
  }
  edit(`Answer “${oneLine(question.body.text, 32)}”`, '', async (response) => {
    if (response === '' && question.body.defaultResponse === null) throw new Error('Type an answer, or press Esc.');
    await owner.call('chat.answer', { entryId: question.id, response });
  });
}

/** Turns to the oldest waiting question, unless the owner is in the middle of something. */
export function offerReply(owner: OwnerClient): void {
  const { host, editor, review } = screen();
  const [question] = host.questions;
  if (!question || editor || review) return;
  select(question.threadId);
  compose(owner);
}
