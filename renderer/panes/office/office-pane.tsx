import './office-pane.css';
import { type ReactNode, useState } from 'react';
import { useHost } from '../../store/host';
import { useNavigation } from '../../store/navigation';
import { Segmented } from '../../ui/controls';
import { Page, Section } from '../../ui/layout';
import { Activity } from './activity';
import { Lab } from './lab';
import { TaskDetails } from './task-details';
import { TaskList } from './task-list';
import { WorkerCard } from './worker-card';
import { WorkerForm } from './worker-form';

const VIEWS = [
  { value: 'tasks', name: 'Tasks' },
  { value: 'activity', name: 'Activity' },
  { value: 'lab', name: 'Test lab' },
  { value: 'setup', name: 'Setup' },
] as const;

export function OfficePane(): ReactNode {
  const { worker, fixed } = useHost(({ office }) => office);
  const selected = useNavigation((navigation) => navigation.selected.office);
  const [view, setView] = useState<(typeof VIEWS)[number]['value']>('tasks');

  if (!worker) {
    return (
      <Page>
        <Section
          title="Work for an AI Agent Office"
          note="This computer takes tasks from an office, does each in a sandboxed folder and sends back the files. Its tasks will appear here."
        >
          <WorkerForm />
        </Section>
      </Page>
    );
  }
  if (selected) return <TaskDetails key={selected} id={selected} />;
  return (
    <Page>
      <WorkerCard worker={worker} />
      <div className="section">
        <div>
          <Segmented label="View" value={view} options={fixed ? VIEWS.slice(0, -1) : VIEWS} onChange={setView} />
        </div>
        {view === 'tasks' && <TaskList onTry={() => setView('lab')} />}
        {view === 'activity' && <Activity />}
        {view === 'lab' && <Lab />}
        {view === 'setup' && <WorkerForm />}
      </div>
    </Page>
  );
}
