import { useEffect, useRef, useState } from 'react';
import type { LogFilter } from '../../../shared/model/log';
import { useConnection } from '../../store/host';
import { LogFeed, type LogView } from './log-feed';

export interface Log extends LogView {
  loadOlder(): void;
  setFollowing(following: boolean): void;
}

/** The rows of an earlier filter stay until those of the new one arrive. */
export function useLog(filter: LogFilter): Log {
  const [view, setView] = useState<LogView>({ rows: null, hasNewer: false });
  const feed = useRef<LogFeed>(null);

  useEffect(() => {
    const opened = new LogFeed(filter, setView);
    feed.current = opened;
    const stop = useConnection.subscribe((now, before) => {
      if (now.epoch !== before.epoch || now.state?.logRevision !== before.state?.logRevision) opened.refresh();
    });
    return () => {
      stop();
      opened.close();
    };
  }, [filter]);

  const [actions] = useState(() => ({
    loadOlder: () => feed.current?.loadOlder(),
    setFollowing: (following: boolean) => feed.current?.setFollowing(following),
  }));
  return { ...view, ...actions };
}
