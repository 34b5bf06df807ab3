import { Inbox } from 'lucide-react';
import { type ReactNode, useCallback, useState } from 'react';
import { outcomeOf } from '../../../shared/model/office';
import { call } from '../../store/host';
import { navigate } from '../../store/navigation';
import { Button } from '../../ui/button';
import { EmptyState } from '../../ui/layout';
import { formatMoment } from '../../ui/time';
import { State } from './state';
import { useOfficeQuery } from './use-office';

const PAGE = 50;
const MOST = 5000;

export function TaskList({ onTry }: { onTry(): void }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const tasks = useOfficeQuery(useCallback(() => call('office.tasks', { limit }), [limit]));
  if (!tasks) return null;
  if (tasks.length === 0) {
    return (
      <EmptyState icon={Inbox} title="No tasks yet" action={<Button onClick={onTry}>Try one in the test lab</Button>}>
        Tasks that the office gives this worker appear here, with their files.
      </EmptyState>
    );
  }
  return (
    <>
      <ul className="card office-list" aria-label="Tasks">
        {tasks.map((task) => (
          <li key={task.id}>
            <button type="button" onClick={() => navigate({ pane: 'office', id: task.id })}>
              <span className="grow truncate">{task.title}</span>
              <span className="muted office-when">
                {task.source === 'lab' && 'Test lab · '}
                {formatMoment(task.createdAt)}
              </span>
              <span className="office-outcome">
                <State state={outcomeOf(task)} />
              </span>
            </button>
          </li>
        ))}
      </ul>
      {tasks.length === limit && limit < MOST && (
        <Button onClick={() => setLimit(limit + PAGE)}>Show older tasks</Button>
      )}
    </>
  );
}
