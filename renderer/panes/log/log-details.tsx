import './log-details.css';
import { X } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import type { LogRow } from '../../../shared/model/log';
import { makeVisible, oneLine } from '../../../shared/model/text';
import { call } from '../../store/host';
import { useQuery } from '../../store/use-query';
import { useAgentName } from '../../ui/agent';
import { IconButton } from '../../ui/button';
import { CodeBlock, Diff } from '../../ui/code';
import { LogChanges } from './log-changes';
import { DECISION_LOOKS, formatDuration } from './wording';

export function LogDetails({ row, onClose }: { row: LogRow; onClose(): void }): ReactNode {
  const { id } = row;
  const load = useCallback(() => call('log.detail', { id }), [id]);
  const detail = useQuery(load, `${row.decision} ${row.status}`);
  const facts = {
    Agent: useAgentName(row.agentId, row.agentLabel),
    Method: oneLine(row.method, 100),
    Time: new Date(row.time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' }),
    Decision: DECISION_LOOKS[row.decision].meaning,
    Duration: formatDuration(row) || '–',
  };
  return (
    <section className="log-details" aria-label="Call details">
      <div className="log-details-head">
        <h2 className="grow">{makeVisible(row.summary)}</h2>
        <IconButton icon={X} label="Close details" onClick={onClose} />
      </div>
      <dl>
        {Object.entries(facts).map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {detail?.error && <CodeBlock label="Error" text={detail.error} />}
      <LogChanges row={row} />
      {detail?.diff && !row.changes && <Diff text={detail.diff} />}
      {detail?.output && <CodeBlock label="Output" text={detail.output} />}
      {detail && <CodeBlock label="Parameters" text={indented(detail.params)} />}
    </section>
  );
}

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    // Long parameters are stored clipped.
    return json;
  }
}
