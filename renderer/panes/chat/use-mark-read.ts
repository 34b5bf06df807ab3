import { useEffect } from 'react';
import type { Thread } from '../../../shared/model/chat';
import { call } from '../../store/host';

export function useMarkRead(thread: Thread): void {
  useEffect(() => {
    if (thread.unread === 0) return;
    function markIfSeen(): void {
      // Nobody asked for this call, so its failure is not worth a toast: the count just stays.
      if (!document.hidden) call('chat.markRead', { threadId: thread.id }).catch(() => {});
    }
    markIfSeen();
    document.addEventListener('visibilitychange', markIfSeen);
    return () => document.removeEventListener('visibilitychange', markIfSeen);
  }, [thread]);
}
