import { useCallback, useEffect, useRef, useState } from 'react';
import type { ChatEntry } from '../../../shared/model/chat';
import { call, onHostEvent, useConnection } from '../../store/host';
import { reportError } from '../../store/toasts';

const PAGE = 200;

interface Loaded {
  /** Oldest first. */
  entries: ChatEntry[];
  loaded: boolean;
  hasOlder: boolean;
}

export interface History extends Loaded {
  loadOlder(): void;
}

/** A thread's latest page, kept current by events, and the older pages asked for since. */
export function useHistory(threadId: string): History {
  const epoch = useConnection((connection) => connection.epoch);
  const [history, setHistory] = useState<Loaded>({ entries: [], loaded: false, hasOlder: false });
  const requested = useRef<number>(undefined);

  useEffect(() => {
    let wanted = true;
    // Events that come before the page may be newer than it.
    let early: ChatEntry[] | null = [];
    const stop = onHostEvent((event) => {
      if (event.type !== 'chat' || event.entry.threadId !== threadId) return;
      if (early) early.push(event.entry);
      else setHistory((current) => withEntry(current, event.entry));
    });
    call('chat.history', { threadId, limit: PAGE }).then((page) => {
      if (!wanted) return;
      const latest: Loaded = { entries: page.toReversed(), loaded: true, hasOlder: page.length === PAGE };
      setHistory((early ?? []).reduce(withEntry, latest));
      early = null;
      requested.current = undefined;
    }, reportError);
    return () => {
      wanted = false;
      stop();
    };
  }, [threadId, epoch]);

  const before = history.hasOlder ? history.entries[0]?.id : undefined;
  const loadOlder = useCallback(() => {
    if (before === undefined || requested.current === before) return;
    requested.current = before;
    call('chat.history', { threadId, before, limit: PAGE }).then((page) => {
      setHistory((current) =>
        current.entries[0]?.id === before
          ? { loaded: true, entries: [...page.toReversed(), ...current.entries], hasOlder: page.length === PAGE }
          : current,
      );
    }, reportError);
  }, [threadId, before]);

  return { ...history, loadOlder };
}

function withEntry(history: Loaded, entry: ChatEntry): Loaded {
  const { entries, hasOlder } = history;
  const index = entries.findLastIndex(({ id }) => id <= entry.id);
  // It belongs to a page that has not been loaded.
  if (index === -1 && hasOlder) return history;
  const known = entries[index]?.id === entry.id;
  return { ...history, entries: known ? entries.with(index, entry) : entries.toSpliced(index + 1, 0, entry) };
}
