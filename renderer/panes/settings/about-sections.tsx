import './about-sections.css';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { PANES } from '../../../shared/model/notice';
import { plural } from '../../../shared/model/text';
import type { HostInfo, ToolSummary } from '../../../shared/owner/api';
import { call } from '../../store/host';
import { useQuery } from '../../store/use-query';
import { Row, Section } from '../../ui/layout';
import { formatMoment } from '../../ui/time';
import { CommandRow } from './command-row';
import { UpdateRow } from './update-row';

const loadTools = (): Promise<ToolSummary[]> => call('host.tools');
const loadInfo = (): Promise<HostInfo> => call('host.info');

export function ToolsSection(): ReactNode {
  const tools = useQuery(loadTools);
  if (!tools) return null;
  return (
    <Section title="Tools">
      <details className="card tool-list">
        <summary className="cluster">
          <ChevronRight />
          {plural(tools.length, 'tool')} that agents can call
        </summary>
        <dl>
          {tools.map(({ name, description }) => (
            <div key={name}>
              <dt>
                <code>{name}</code>
              </dt>
              <dd className="muted">{description}</dd>
            </div>
          ))}
        </dl>
      </details>
    </Section>
  );
}

export function AboutSection(): ReactNode {
  const info = useQuery(loadInfo);
  if (!info) return null;
  return (
    <Section title="Help and about">
      <div className="card">
        <Row title="Switch panes">Ctrl or ⌘ with 1 to {PANES.length}</Row>
        <CommandRow />
        <Row title="Version">
          {info.version} on {info.runtime}
        </Row>
        <UpdateRow />
        <Row title="Running since">
          {formatMoment(info.startedAt)}, as process {info.pid}
        </Row>
        <Row wide title="Data folder" note="Holds your settings, chat and log.">
          <code>{info.dataFolder}</code>
        </Row>
      </div>
    </Section>
  );
}
