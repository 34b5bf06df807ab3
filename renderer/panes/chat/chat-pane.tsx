import './chat-pane.css';
import { MessagesSquare, SquarePen } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import type { Thread } from '../../../shared/model/chat';
import type { OwnerState } from '../../../shared/owner/state';
import { call, useHost } from '../../store/host';
import { navigate, useNavigation } from '../../store/navigation';
import { reportError } from '../../store/toasts';
import { Avatar, presenceOf, useAgentName } from '../../ui/agent';
import { Button } from '../../ui/button';
import { ConnectAgentButton, EmptyState } from '../../ui/layout';
import { Count } from '../../ui/status';
import { formatMoment } from '../../ui/time';
import { Conversation } from './conversation';
import { OwnConversation } from './own-conversation';

// Each scripted run leaves a conversation, so there can be thousands.
const THREADS_AT_ONCE = 100;
const ORIGINS = { chat: '', cli: 'Command line · ', office: 'Office · ' };

export function ChatPane(): ReactNode {
  const threads = useThreads();
  const selectedId = useNavigation(({ selected }) => selected.chat);
  const askingId = useHost(({ questions }) => questions[0]?.threadId);
  const thread = threads.find(({ id }) => id === (selectedId ?? askingId)) ?? threads[0];
  const id = thread?.id;
  const conversation = useHost(({ conversations }) => conversations[id ?? '']);
  const [shown, setShown] = useState(THREADS_AT_ONCE);

  // Pinned, or a message in another thread would change whom the owner is writing to.
  useEffect(() => {
    if (id) navigate({ pane: 'chat', id });
  }, [id]);

  if (!thread) {
    return (
      <EmptyState
        icon={MessagesSquare}
        title="No conversations yet"
        action={
          <div className="chat-starts cluster">
            <NewConversationButton variant="primary" />
            <ConnectAgentButton />
          </div>
        }
      >
        Give the built-in agent a task. Each agent that you connect gets a thread here too.
      </EmptyState>
    );
  }
  return (
    <div className="chat">
      <nav className="thread-list" aria-label="Threads">
        <NewConversationButton />
        {threads.slice(0, shown).map((each) => (
          <ThreadButton key={each.id} thread={each} current={each === thread} />
        ))}
        {threads.length > shown && (
          <Button variant="quiet" onClick={() => setShown(shown + THREADS_AT_ONCE)}>
            Show older
          </Button>
        )}
      </nav>
      {conversation ? (
        <OwnConversation key={thread.id} thread={thread} conversation={conversation} />
      ) : (
        <Conversation key={thread.id} thread={thread} />
      )}
    </div>
  );
}

function NewConversationButton({ variant }: { variant?: 'primary' }): ReactNode {
  const create = (): Promise<void> =>
    call('conversations.create', {}).then(({ id }) => navigate({ pane: 'chat', id }), reportError);
  return (
    <Button icon={SquarePen} variant={variant} onClick={create}>
      <span>New conversation</span>
    </Button>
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

function needOf({ questions, approvals }: OwnerState, id: string): string | undefined {
  if (questions.some(({ threadId }) => threadId === id)) return 'Has a question';
  return approvals.some(({ agentId }) => agentId === id) ? 'Needs your approval' : undefined;
}

function stateOf({ conversations, agents }: OwnerState, { id, lastAt }: Thread): string {
  const conversation = conversations[id];
  if (!conversation) return presenceOf(agents[id]);
  return ORIGINS[conversation.origin] + (conversation.turn ? 'Working…' : formatMoment(lastAt));
}

function ThreadButton({ thread, current }: { thread: Thread; current: boolean }): ReactNode {
  const { id, title, unread } = thread;
  const name = useAgentName(id, title);
  const presence = useHost((state) => stateOf(state, thread));
  const need = useHost((state) => needOf(state, id));
  return (
    <button type="button" className="thread" aria-current={current} onClick={() => navigate({ pane: 'chat', id })}>
      <Avatar id={id} label={title} />
      <span className="grow">
        <span className="thread-name truncate">{name}</span>
        <span className="thread-state truncate" data-tone={need ? 'warn' : 'neutral'}>
          {need ?? presence}
        </span>
      </span>
      <Count count={unread} meaning="unread" />
    </button>
  );
}
