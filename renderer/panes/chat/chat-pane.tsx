import './chat-pane.css';
import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import type { Thread } from '../../../shared/model/chat';
import { useHost } from '../../store/host';
import { navigate, useNavigation } from '../../store/navigation';
import { Avatar, presenceOf, useAgentName } from '../../ui/agent';
import { ConnectAgentButton, EmptyState } from '../../ui/layout';
import { Count } from '../../ui/status';
import { Conversation } from './conversation';

export function ChatPane(): ReactNode {
  const threads = useThreads();
  const selectedId = useNavigation(({ selected }) => selected.chat);
  const askingId = useHost(({ questions }) => questions[0]?.threadId);
  const thread = threads.find(({ id }) => id === (selectedId ?? askingId)) ?? threads[0];
  const id = thread?.id;

  // Pinned, or a message in another thread would change whom the owner is writing to.
  useEffect(() => {
    if (id) navigate({ pane: 'chat', id });
  }, [id]);

  if (!thread) {
    return (
      <EmptyState icon={MessagesSquare} title="No conversations yet" action={<ConnectAgentButton />}>
        Each agent gets a thread here for its messages, questions and progress.
      </EmptyState>
    );
  }
  return (
    <div className="chat">
      <nav className="thread-list" aria-label="Threads">
        {threads.map((each) => (
          <ThreadButton key={each.id} thread={each} current={each === thread} />
        ))}
      </nav>
      <Conversation key={thread.id} thread={thread} />
    </div>
  );
}

/** Latest first. An agent that has said nothing yet has a thread too, so that the owner can write first. */
function useThreads(): Thread[] {
  const threads = useHost((state) => state.threads);
  const agents = useHost((state) => state.agents);
  return useMemo(() => {
    const silent = Object.values(agents)
      .filter(({ id }) => !threads[id])
      .map(({ id, label, pairedAt }) => ({ id, title: label, unread: 0, lastAt: pairedAt }));
    return [...Object.values(threads), ...silent].sort((a, b) => b.lastAt - a.lastAt);
  }, [threads, agents]);
}

function ThreadButton({ thread: { id, title, unread }, current }: { thread: Thread; current: boolean }): ReactNode {
  const name = useAgentName(id, title);
  const presence = useHost(({ agents }) => presenceOf(agents[id]));
  const asking = useHost(({ questions }) => questions.some(({ threadId }) => threadId === id));
  return (
    <button type="button" className="thread" aria-current={current} onClick={() => navigate({ pane: 'chat', id })}>
      <Avatar id={id} label={title} />
      <span className="grow">
        <span className="thread-name truncate">{name}</span>
        <span className="thread-state truncate" data-tone={asking ? 'warn' : 'neutral'}>
          {asking ? 'Has a question' : presence}
        </span>
      </span>
      <Count count={unread} meaning="unread" />
    </button>
  );
}
