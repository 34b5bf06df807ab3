import type { Handlers } from '../context';

export const historyHandlers = {
  'chat.history': ({ threadId, before, limit }, { chat }) => chat.history(threadId, before, limit),
  'chat.send': ({ threadId, text }, { chat }) => chat.send(threadId, text),
  'chat.answer': ({ entryId, response }, { chat }) => chat.answer(entryId, response),
  'chat.markRead': ({ threadId }, { chat }) => chat.markRead(threadId),

  'log.query': ({ before, limit, ...filter }, { log }) => log.query(filter, before, limit),
  'log.detail': ({ id }, { log }) => log.detail(id),
  async 'log.export'({ before, limit, ...filter }, { log }) {
    const rows = await log.query(filter, before, limit);
    const lines = rows.map(({ id }) => `${JSON.stringify(log.detail(id))}\n`).join('');
    return { lines, next: rows[limit - 1]?.id ?? null };
  },
} satisfies Partial<Handlers>;
