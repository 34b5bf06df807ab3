import './entry.css';
import { Bell, Check, CheckCheck, CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { ChatEntry, Level } from '../../../shared/model/chat';
import { formatMoment } from '../../ui/time';
import { AgentText } from '../../ui/agent-text';
import { Callout, type CalloutLook } from './callout';
import { SettledQuestion } from './question';
import { Notice, Todos, ToolCall, TurnEnd } from './steps';

/** Entries from one side share a heading unless this much time lies between them. */
const GROUP_MS = 5 * 60_000;

const LEVEL_LOOKS: Record<Exclude<Level, 'info'>, CalloutLook> = {
  success: { icon: CircleCheck, tone: 'success', meaning: 'Success' },
  warn: { icon: TriangleAlert, tone: 'warn', meaning: 'Warning' },
  error: { icon: CircleX, tone: 'danger', meaning: 'Error' },
};

interface EntryProps {
  entry: ChatEntry;
  previous: ChatEntry | undefined;
  name: string;
}

/** Gangway's own lines stand under nobody's name. */
function speakerOf({ body: { kind } }: ChatEntry): 'owner' | 'agent' | null {
  return kind === 'notice' || kind === 'turn-end' ? null : kind === 'owner' ? kind : 'agent';
}

export const Entry = memo(function Entry({ entry, previous, name }: EntryProps): ReactNode {
  const own = entry.body.kind === 'owner';
  const speaker = speakerOf(entry);
  const continues = previous && speakerOf(previous) === speaker && entry.time - previous.time < GROUP_MS;
  return (
    <div className="entry" data-own={own}>
      {speaker && !continues && (
        <div className="entry-head cluster">
          <strong className="truncate">{own ? 'You' : name}</strong>
          <time>{formatMoment(entry.time)}</time>
        </div>
      )}
      <Body entry={entry} />
    </div>
  );
});

function Body({ entry }: { entry: ChatEntry }): ReactNode {
  const { body } = entry;
  switch (body.kind) {
    case 'message':
      if (body.level === 'info') return <AgentText text={body.text} />;
      return (
        <Callout {...LEVEL_LOOKS[body.level]}>
          <AgentText text={body.text} />
        </Callout>
      );
    case 'notification':
      return (
        <Callout icon={Bell} tone="neutral" meaning="Notification">
          <strong>{body.title}</strong>
          <p className="plain-text">{body.text}</p>
        </Callout>
      );
    case 'question':
      return <SettledQuestion body={body} />;
    case 'answer':
      return (
        <div aria-busy={body.streaming}>
          <AgentText text={body.text} />
        </div>
      );
    case 'tool':
      return <ToolCall card={body} />;
    case 'todos':
      return <Todos todos={body.todos} />;
    case 'notice':
      return <Notice {...body} time={entry.time} />;
    case 'turn-end':
      return <TurnEnd entry={{ ...entry, body }} />;
    case 'owner':
      return (
        <>
          <p className="entry-bubble plain-text">{body.text}</p>
          <span className="entry-receipt">
            {body.received ? <CheckCheck /> : <Check />}
            {body.received ? 'Received' : 'Not picked up yet'}
          </span>
        </>
      );
  }
}
