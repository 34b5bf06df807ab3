import type { ReactNode } from 'react';
import { describeQueue, isOnDuty, type WorkerSummary } from '../../../shared/model/office';
import { plural } from '../../../shared/model/text';
import { act, useHost } from '../../store/host';
import { Switch } from '../../ui/controls';
import { Row } from '../../ui/layout';
import { State } from './state';

export function WorkerCard({ worker }: { worker: WorkerSummary }): ReactNode {
  const office = useHost((state) => state.office);
  const { connection, mcp, upload } = office;
  const problems = [connection.error, mcp.error && `MCP: ${mcp.error}`, upload.error && `Uploads: ${upload.error}`];
  const figures: [string, ReactNode][] = [
    ['Office', <State key="office" state={connection.state} />],
    [
      'Project MCP',
      <State key="mcp" state={mcp.state} detail={mcp.tools > 0 ? plural(mcp.tools, 'tool') : undefined} />,
    ],
    ['Uploads', <State key="upload" state={upload.state} />],
    ['Tasks', describeQueue(office.tasks)],
    ['Messages', describeQueue(office.messages)],
  ];
  return (
    <section className="card" aria-label="Worker">
      <Row title={worker.name} note={[worker.officeUrl, worker.model ?? worker.runner].join(' · ')}>
        <Switch
          label="Work for the office"
          value={isOnDuty(office)}
          onChange={(on) => act(on ? 'office.start' : 'office.stop')}
        />
      </Row>
      <dl className="row office-figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {problems.filter(Boolean).map((text) => (
        <p key={text} className="row office-error">
          {text}
        </p>
      ))}
      {worker.notes.map((text) => (
        <p key={text} className="row muted">
          {text}
        </p>
      ))}
    </section>
  );
}
