import { ArrowLeft, MessagesSquare, Square } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { describeMcp, isUnfinished, type McpStatus, outcomeOf } from '../../../shared/model/office';
import { plural } from '../../../shared/model/text';
import { act, call, useHost } from '../../store/host';
import { clearSelection, navigate } from '../../store/navigation';
import { AgentText } from '../../ui/agent-text';
import { Button } from '../../ui/button';
import { CodeBlock } from '../../ui/code';
import { Page, Section } from '../../ui/layout';
import { formatMoment } from '../../ui/time';
import { Activity } from './activity';
import { State } from './state';
import { TaskFileList } from './task-files';
import { useOfficeQuery } from './use-office';

/** The connection of a task that has ended is closed, which is no fault. */
function mcpWords(mcp: McpStatus): string {
  return mcp.state === 'disconnected' ? `Had ${plural(mcp.tools, 'project tool')}` : `MCP ${describeMcp(mcp)}`;
}

export function TaskDetails({ id }: { id: string }): ReactNode {
  const task = useOfficeQuery(useCallback(() => call('office.task', { id }), [id]));
  const conversation = useHost(({ conversations }) => conversations[task?.conversationId ?? '']);
  return (
    <Page>
      <div className="section">
        <div className="cluster">
          <Button icon={ArrowLeft} onClick={() => clearSelection('office')}>
            Back
          </Button>
          <span className="grow" />
          {conversation && (
            <Button icon={MessagesSquare} onClick={() => navigate({ pane: 'chat', id: conversation.id })}>
              Show in Chat
            </Button>
          )}
          {task && isUnfinished(task) && (
            <Button variant="danger" icon={Square} onClick={() => act('office.stopTask', { id })}>
              Stop
            </Button>
          )}
        </div>
        {task && (
          <>
            <div className="cluster">
              <h2 className="office-title">{task.title}</h2>
              <State state={outcomeOf(task)} />
            </div>
            <p className="muted">
              {[task.id, formatMoment(task.createdAt), task.mcp && mcpWords(task.mcp)].filter(Boolean).join(' · ')}
            </p>
            {task.prompt.trim() !== task.title && <CodeBlock text={task.prompt} />}
            {task.error && <p className="office-error">{task.error.message}</p>}
          </>
        )}
      </div>
      {task?.result && (
        <Section title="Result">
          <div className="card office-result">
            <AgentText text={task.result} />
          </div>
        </Section>
      )}
      {task && task.files.length + task.withheld.length > 0 && <TaskFileList task={task} />}
      <Section title="Activity">
        <Activity task={id} />
      </Section>
    </Page>
  );
}
