import './conversation.css';
import { MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Thread } from '../../../shared/model/chat';
import { act, useHost } from '../../store/host';
import { useAgentName } from '../../ui/agent';
import { EmptyState } from '../../ui/layout';
import { ProgressBar } from '../../ui/status';
import { Composer } from './composer';
import { Transcript } from './transcript';
import { useHistory } from './use-history';
import { useMarkRead } from './use-mark-read';

export function Conversation({ thread }: { thread: Thread }): ReactNode {
  const name = useAgentName(thread.id, thread.title);
  const agent = useHost(({ agents }) => agents[thread.id]);
  const history = useHistory(thread.id);
  useMarkRead(thread);

  return (
    <section className="conversation" aria-label={`Conversation with ${name}`}>
      <div className="conversation-head cluster">
        <h2 className="truncate">{name}</h2>
        {agent?.progress && <ProgressBar progress={agent.progress} label={`Progress of ${name}`} />}
      </div>
      {history.loaded && history.entries.length === 0 ? (
        <EmptyState icon={MessageSquare} title="Nothing said yet">
          Messages and questions from this agent appear here. You can write first.
        </EmptyState>
      ) : (
        <Transcript threadId={thread.id} name={name} history={history} />
      )}
      {agent ? (
        <Composer threadId={thread.id} name={name} onSend={(text) => act('chat.send', { threadId: thread.id, text })} />
      ) : (
        <p className="conversation-closed muted">This agent is no longer paired. Its messages are kept.</p>
      )}
    </section>
  );
}
