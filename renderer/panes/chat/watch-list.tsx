import { Eye, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeWatch } from '../../../shared/model/watch';
import { act, useHost } from '../../store/host';
import { IconButton } from '../../ui/button';
import { Badge } from '../../ui/status';
import { formatMoment } from '../../ui/time';

export function WatchList({ id }: { id: string }): ReactNode {
  const watches = useHost((state) => state.watches).filter(({ conversationId }) => conversationId === id);
  if (watches.length === 0) return null;
  return (
    <ul className="above-composer" aria-label="Watches">
      {watches.map((watch) => (
        <li key={watch.id} className="watch cluster" title={watch.error ?? describeWatch(watch)}>
          <Eye />
          <span className="grow truncate">{describeWatch(watch)}</span>
          {watch.error && <Badge tone="warn">Failing</Badge>}
          <span className="muted">expires {formatMoment(watch.expiresAt)}</span>
          <IconButton
            icon={X}
            label={`Stop watching ${watch.subject}`}
            onClick={() => act('watches.cancel', { id: watch.id })}
          />
        </li>
      ))}
    </ul>
  );
}
