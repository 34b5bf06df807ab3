import './steps.css';
import {
  Ban,
  Check,
  ChevronRight,
  Circle,
  CircleCheck,
  CircleDot,
  CircleX,
  Info,
  LoaderCircle,
  TriangleAlert,
  X,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ChatEntry, TurnEndBody } from '../../../shared/model/chat';
import { describeUsage, type Todo, type ToolCard } from '../../../shared/model/conversation';
import { makeVisible, oneLine } from '../../../shared/model/text';
import { CodeBlock, Diff } from '../../ui/code';
import { Scroller } from '../../ui/layout';
import { Badge } from '../../ui/status';
import { formatMoment } from '../../ui/time';
import { UndoButton } from '../../ui/undo-button';
import { Callout } from './callout';

const MOST_CHARS_UNFOLDED = 2000;

const CARD_MARKS = {
  running: <LoaderCircle className="spinning" aria-label="Running" />,
  completed: <Check aria-label="Done" />,
  error: <X aria-label="Failed" />,
};

const TODO_MARKS = {
  pending: <Circle aria-label="To do" />,
  in_progress: <CircleDot aria-label="In progress" />,
  completed: <CircleCheck aria-label="Done" />,
  cancelled: <Ban aria-label="Dropped" />,
};

interface FoldProps {
  summary: ReactNode;
  /** Until the owner says otherwise. */
  open: boolean;
  status?: string;
  children: ReactNode;
}

function Fold({ summary, open, status, children }: FoldProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <div className="step" data-status={status}>
      <button type="button" className="step-head cluster" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        {summary}
        <ChevronRight />
      </button>
      {isOpen && <Scroller className="step-body">{children}</Scroller>}
    </div>
  );
}

/** Folded, unless it has a short diff or error to show. */
export function ToolCall({ card: { tool, title, via, input, status, output, diff } }: { card: ToolCard }): ReactNode {
  const gist = status === 'error' ? output : diff;
  const given = JSON.stringify(input, null, 2) ?? 'null';
  const values = Object.values(Object(input));
  const exitCode = /\[exit code: ([1-9]\d*)\]$/.exec(output?.slice(-30) ?? '')?.[1];
  const summary = (
    <>
      {CARD_MARKS[status]}
      <span className="step-name truncate">{oneLine(via ? `${via} › ${tool}` : tool, 100)}</span>
      <code className="grow truncate muted">{oneLine(title, 300)}</code>
      {exitCode && <Badge tone="warn">Exit code {exitCode}</Badge>}
    </>
  );
  // The head has said it already.
  const isPlain = values.every((value) => value === title) && title.length < 60;
  return (
    <Fold summary={summary} status={status} open={!!gist && gist.length < MOST_CHARS_UNFOLDED}>
      {diff ? (
        <Diff bare text={diff} />
      ) : (
        <>
          {output && <CodeBlock text={output} />}
          {!isPlain && <CodeBlock label="Input" text={given} />}
        </>
      )}
    </Fold>
  );
}

export function Todos({ todos }: { todos: Todo[] }): ReactNode {
  return (
    <ul className="step todos" aria-label="Plan">
      {todos.map(({ content, status }, index) => (
        <li key={index} data-status={status}>
          {TODO_MARKS[status]}
          <span className="grow">{makeVisible(content)}</span>
        </li>
      ))}
    </ul>
  );
}

/** What Gangway itself says, or what a watch saw. It is never read as Markdown. */
export function Notice({ title, text, time }: { title: string; text: string; time: number }): ReactNode {
  const summary = (
    <>
      <Info />
      <span className="grow truncate">{oneLine(title, 300)}</span>
      <time className="muted">{formatMoment(time)}</time>
    </>
  );
  return (
    <Fold summary={summary} status="notice" open={!!text && text.length < MOST_CHARS_UNFOLDED}>
      {text.startsWith('@@ ') ? <Diff bare text={text} /> : <CodeBlock text={text} />}
    </Fold>
  );
}

export function TurnEnd({ entry: { threadId, time, body } }: { entry: ChatEntry<TurnEndBody> }): ReactNode {
  const { outcome, error, usage, startedAt, acted } = body;
  const facts = [outcome === 'stopped' && 'Stopped', describeUsage(usage)].filter(Boolean).join(' · ');
  return (
    <>
      {error && (
        <Callout icon={CircleX} tone="danger" meaning="Error">
          <p className="plain-text">{makeVisible(error)}</p>
        </Callout>
      )}
      {outcome === 'max_iterations' && (
        <Callout icon={TriangleAlert} tone="warn" meaning="Warning">
          The turn used up its steps before the work was done. Send a message to go on.
        </Callout>
      )}
      <div className="turn-end cluster muted">
        {facts}
        {acted && (
          <UndoButton variant="quiet" selection={{ agentId: threadId, since: startedAt, until: time }}>
            Undo this turn
          </UndoButton>
        )}
      </div>
    </>
  );
}

export function Working(): ReactNode {
  return (
    <p className="working cluster muted">
      <LoaderCircle className="spinning" />
      Working…
    </p>
  );
}
