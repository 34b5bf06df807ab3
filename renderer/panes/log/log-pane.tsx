import './log-pane.css';
import { ScrollText, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { LogFilter, LogRow } from '../../../shared/model/log';
import { Button } from '../../ui/button';
import { ConnectAgentButton, EmptyState } from '../../ui/layout';
import { LogDetails } from './log-details';
import { LogTable } from './log-table';
import { LogToolbar } from './log-toolbar';
import { useLog } from './use-log';

export function LogPane(): ReactNode {
  const [filter, setFilter] = useState<LogFilter>({});
  const [selected, setSelected] = useState<LogRow | null>(null);
  const log = useLog(filter);
  const empty = log.rows?.length === 0;

  return (
    <>
      <LogToolbar filter={filter} onChange={setFilter} empty={empty} />
      <div className="log">
        {empty && <NoRows filtered={Object.values(filter).some(Boolean)} onClear={() => setFilter({})} />}
        {log.rows && !empty && (
          <LogTable
            key={JSON.stringify(filter)}
            log={log}
            rows={log.rows}
            selectedId={selected?.id}
            onSelect={setSelected}
          />
        )}
        {selected && (
          <LogDetails
            key={selected.id}
            row={log.rows?.find(({ id }) => id === selected.id) ?? selected}
            onClose={() => setSelected(null)}
          />
        )}
      </div>
    </>
  );
}

function NoRows({ filtered, onClear }: { filtered: boolean; onClear(): void }): ReactNode {
  return filtered ? (
    <EmptyState icon={SearchX} title="No calls match" action={<Button onClick={onClear}>Clear filters</Button>}>
      Search looks at the action, the method and the agent’s name.
    </EmptyState>
  ) : (
    <EmptyState icon={ScrollText} title="Nothing has happened yet" action={<ConnectAgentButton />}>
      Every call that an agent makes appears here as it happens, with what was decided.
    </EmptyState>
  );
}
