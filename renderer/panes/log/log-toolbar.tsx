import './log-toolbar.css';
import { Download, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { DECISIONS, type LogFilter } from '../../../shared/model/log';
import { call, useHost } from '../../store/host';
import { reportError } from '../../store/toasts';
import { agentName } from '../../ui/agent';
import { Button } from '../../ui/button';
import { Input, type Option, Select } from '../../ui/controls';
import { download } from '../../ui/download';
import { LARGEST_PAGE } from './log-feed';
import { DECISION_LOOKS } from './wording';

const DECISION_OPTIONS = [
  { value: '', name: 'All decisions' } as const,
  ...DECISIONS.map((value) => ({ value, name: DECISION_LOOKS[value].name })),
];

interface LogToolbarProps {
  filter: LogFilter;
  onChange(filter: LogFilter): void;
  empty: boolean;
}

export function LogToolbar({ filter, onChange, empty }: LogToolbarProps): ReactNode {
  const [exporting, setExporting] = useState(false);
  const agentOptions = useAgentOptions();

  async function runExport(): Promise<void> {
    setExporting(true);
    await exportLog(filter).catch(reportError);
    setExporting(false);
  }

  return (
    <div className="log-toolbar">
      <div className="log-search">
        <Search />
        <Input
          type="search"
          aria-label="Search the log"
          placeholder="Search"
          maxLength={500}
          value={filter.search ?? ''}
          onChange={({ target }) => onChange({ ...filter, search: target.value || undefined })}
        />
      </div>
      <Select
        label="Filter by agent"
        value={filter.agentId ?? ''}
        options={agentOptions}
        onChange={(agentId) => onChange({ ...filter, agentId: agentId || undefined })}
      />
      <Select
        label="Filter by decision"
        value={filter.decision ?? ''}
        options={DECISION_OPTIONS}
        onChange={(decision) => onChange({ ...filter, decision: decision || undefined })}
      />
      <Button
        icon={Download}
        title="Save the matching calls as JSON lines"
        disabled={empty || exporting}
        onClick={runExport}
      >
        Export
      </Button>
    </div>
  );
}

/** Revoked agents are known by their threads. */
function useAgentOptions(): Option<string>[] {
  const agents = useHost((state) => state.agents);
  const threads = useHost((state) => state.threads);
  const known = Object.keys({ ...agents, ...threads }).map((id) => ({
    value: id,
    name: agentName(agents, id, agents[id]?.label ?? threads[id]?.title ?? id),
  }));
  return [{ value: '', name: 'All agents' }, ...known];
}

async function exportLog(filter: LogFilter): Promise<void> {
  const pages: Blob[] = [];
  let before: number | undefined;
  do {
    const { lines, next } = await call('log.export', { ...filter, before, limit: LARGEST_PAGE });
    pages.push(new Blob([lines]));
    before = next ?? undefined;
  } while (before !== undefined);

  const name = `gangway-log-${new Date().toISOString().slice(0, 10)}.jsonl`;
  download(name, new Blob(pages, { type: 'application/jsonl' }));
}
