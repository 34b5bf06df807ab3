import './entry.css';
import { Bell, Check, CheckCheck, CircleCheck, CircleX, type LucideIcon, TriangleAlert } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { ChatBody, ChatEntry, Level } from '../../../shared/model/chat';
import type { Tone } from '../../ui/status';
import { formatMoment } from '../../ui/time';
import { AgentText } from './agent-text';
import { SettledQuestion } from './question';

/** Entries from one side share a heading unless this much time lies between them. */
const GROUP_MS = 5 * 60_000;

interface CalloutLook {
  icon: LucideIcon;
  tone: Tone;
  meaning: string;
}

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

export const Entry = memo(function Entry({ entry, previous, name }: EntryProps): ReactNode {
  const own = entry.body.kind === 'owner';
  const continues = previous && (previous.body.kind === 'owner') === own && entry.time - previous.time < GROUP_MS;
  return (
    <div className="entry" data-own={own}>
      {!continues && (
        <div className="entry-head cluster">
          <strong className="truncate">{own ? 'You' : name}</strong>
          <time>{formatMoment(entry.time)}</time>
        </div>
      )}
      <Body body={entry.body} />
    </div>
  );
});

function Body({ body }: { body: ChatBody }): ReactNode {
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

function Callout({ icon: Icon, tone, meaning, children }: CalloutLook & { children: ReactNode }): ReactNode {
  return (
    <div className="callout" data-tone={tone}>
      <Icon aria-label={meaning} />
      <div className="grow">{children}</div>
    </div>
  );
}
