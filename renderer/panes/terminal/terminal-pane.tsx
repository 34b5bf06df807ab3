import './terminal-pane.css';
import { Plus, SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useConnection, useHost } from '../../store/host';
import { navigate, useNavigation } from '../../store/navigation';
import { Button } from '../../ui/button';
import { EmptyState } from '../../ui/layout';
import { JobView } from './job-view';
import { allTabs, openTerminal, Tabs } from './tabs';
import { TerminalView } from './terminal-view';

export function TerminalPane(): ReactNode {
  const terminals = useHost((state) => state.terminals);
  const jobs = useHost((state) => state.jobs);
  const selectedId = useNavigation(({ selected }) => selected.terminal);
  const ids = allTabs({ terminals, jobs });
  const asking = Object.values(terminals).find(({ phase }) => phase === 'password');
  const id = selectedId !== undefined && ids.includes(selectedId) ? selectedId : (asking?.id ?? ids[0]);

  // Whoever comes here with nothing to look at wants a shell.
  useEffect(() => {
    const { state } = useConnection.getState();
    if (state && allTabs(state).length === 0) void openTerminal();
  }, []);
  // Pinned, or a password prompt elsewhere would change where the owner is typing.
  useEffect(() => {
    if (id && selectedId === undefined) navigate({ pane: 'terminal', id });
  }, [id, selectedId]);

  if (id === undefined) {
    const open = (
      <Button icon={Plus} onClick={openTerminal}>
        New terminal
      </Button>
    );
    return (
      <EmptyState icon={SquareTerminal} title="No terminals" action={open}>
        Terminals and jobs that you or an agent start appear here.
      </EmptyState>
    );
  }
  const [terminal, job] = [terminals[id], jobs[id]];
  return (
    <div className="terminals">
      <Tabs current={id} />
      {terminal && <TerminalView key={id} terminal={terminal} />}
      {job && <JobView key={id} job={job} />}
    </div>
  );
}
