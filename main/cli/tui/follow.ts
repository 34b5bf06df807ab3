import type { ChatEntry } from '../../../shared/model/chat';
import type { OwnerClient } from '../../../shared/owner/client';
import type { OwnerState } from '../../../shared/owner/state';
import { offerReply, threadsOf } from './chat';
import { type Screen, screen, showFailure, update, useScreen } from './store';

// A busy agent changes the state thousands of times a second, and may share this process.
const FRAME_MS = 100;
/** Older history is in the panel. */
const CHAT_ENTRIES = 100;
const LOG_ROWS = 300;

function merged(older: ChatEntry[], newer: ChatEntry[]): ChatEntry[] {
  const byId = new Map([...older, ...newer].map((entry) => [entry.id, entry]));
  return [...byId.values()].sort((a, b) => a.id - b.id).slice(-CHAT_ENTRIES);
}

async function loadThread(owner: OwnerClient, threadId: string): Promise<void> {
  const history = await owner.call('chat.history', { threadId, limit: CHAT_ENTRIES });
  if (screen().threadId === threadId) update(({ entries }) => ({ entries: merged(entries, history) }));
}

/** Fetches what the visible tab needs. */
async function refresh(owner: OwnerClient, now: Screen, before: Screen): Promise<void> {
  const { host, tab, threadId } = now;
  const opened = tab !== before.tab;
  if (tab === 'Logs' && (opened || host.logRevision !== before.host.logRevision))
    update({ log: (await owner.call('log.query', { limit: LOG_ROWS })).reverse() });
  if (tab !== 'Chat') return;

  if (opened || host.questions.some(({ id }) => !before.host.questions.some((known) => known.id === id)))
    offerReply(owner);
  const [first] = threadsOf(host);
  if (screen().threadId === null && first) update({ threadId: first.id });
  if (threadId === null || threadId !== screen().threadId) return;
  const moved = opened || threadId !== before.threadId;
  if (moved) await loadThread(owner, threadId);
  if ((moved || host !== before.host) && host.threads[threadId]?.unread)
    await owner.call('chat.markRead', { threadId });
}

/** Fills the screen's store from the host, and keeps it so. */
export async function follow(owner: OwnerClient, start: Pick<Screen, 'host' | 'ownsHost' | 'draft'>): Promise<void> {
  const tools = await owner.call('host.tools');
  update({ ...start, tools, tab: 'Status', field: 0, scroll: 0, maxScroll: 0, entries: [], log: [] });
  update({ editor: null, review: null, flash: null, newVersion: null, threadId: null });
  useScreen.subscribe((now, before) => void refresh(owner, now, before).catch(showFailure));

  let latest: OwnerState;
  let arrived: ChatEntry[] = [];
  let frame: NodeJS.Timeout | undefined;
  const draw = (): void => {
    const { threadId, entries, review } = screen();
    const news = arrived.filter((entry) => entry.threadId === threadId);
    [frame, arrived] = [undefined, []];
    update({
      host: latest,
      entries: news.length > 0 ? merged(entries, news) : entries,
      review: latest.approvals.some(({ id }) => id === review?.id) ? review : null,
    });
  };
  owner.subscribe(
    (state, event) => {
      latest = state;
      const { threadId } = screen();
      if (event?.type === 'chat') arrived.push(event.entry);
      if (!event && threadId !== null) loadThread(owner, threadId).catch(showFailure);
      frame ??= setTimeout(draw, FRAME_MS).unref();
    },
    { attends: true },
  );
}
