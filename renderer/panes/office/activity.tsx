import type { ReactNode } from 'react';
import type { ActivityLine } from '../../../shared/model/office';
import { call } from '../../store/host';
import { formatMoment } from '../../ui/time';
import { useOfficeQuery } from './use-office';

const MOST_SHOWN = 200;

const load = (): Promise<ActivityLine[]> => call('office.activity');

/** Newest first: of one task, or of the whole worker. */
export function Activity({ task }: { task?: string }): ReactNode {
  const lines = useOfficeQuery(load)?.filter((line) => task === undefined || line.task === task);
  if (!lines) return null;
  if (lines.length === 0) return <p className="muted">Nothing since the worker started.</p>;
  return (
    <ol className="card office-activity" aria-label="Activity">
      {lines
        .slice(-MOST_SHOWN)
        .toReversed()
        .map((line) => (
          <li key={line.id}>
            <time className="muted">{formatMoment(line.time)}</time>
            {task === undefined && <span className="muted truncate">{line.task ?? line.kind}</span>}
            <span className={line.failed ? 'grow office-error' : 'grow'}>{line.text}</span>
          </li>
        ))}
    </ol>
  );
}
