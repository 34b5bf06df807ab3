import './own-conversation.css';
import { KeyRound, Sparkles, Square, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Thread } from '../../../shared/model/chat';
import {
  BUILTIN_RUNNER,
  type Conversation,
  describeUsage,
  type RunnerSummary,
} from '../../../shared/model/conversation';
import { oneLine } from '../../../shared/model/text';
import { act, call, useHost } from '../../store/host';
import { navigate } from '../../store/navigation';
import { useQuery } from '../../store/use-query';
import { Button, IconButton } from '../../ui/button';
import { Confirm } from '../../ui/confirm';
import { EmptyState } from '../../ui/layout';
import { Choices } from './choices';
import { Composer } from './composer';
import { SkillHints } from './skill-hints';
import { Transcript } from './transcript';
import { useDraft } from './use-draft';
import { useHistory } from './use-history';
import { useMarkRead } from './use-mark-read';
import { WatchList } from './watch-list';

const listRunners = (): Promise<RunnerSummary[]> => call('conversations.runners');

/** A conversation with an agent that Gangway itself runs. */
export function OwnConversation({ thread, conversation }: { thread: Thread; conversation: Conversation }): ReactNode {
  const { id, runner, model, workspace, turn } = conversation;
  const runners = useQuery(listRunners) ?? [];
  const name = runners.find((each) => each.name === runner)?.title ?? (runner === BUILTIN_RUNNER ? 'Gangway' : runner);
  const lacksModel = useHost(({ settings }) => runner === BUILTIN_RUNNER && !(model ?? settings.model));
  const history = useHistory(id);
  const isNew = history.loaded && history.entries.length === 0;
  const [draft, setDraft] = useDraft(id);
  const input = useRef<HTMLTextAreaElement>(null);
  useMarkRead(thread);
  useEffect(() => {
    if (isNew) input.current?.focus();
  }, [isNew]);

  function pickSkill(skill: string): void {
    setDraft(`/${skill} `);
    input.current?.focus();
  }

  return (
    <section className="conversation" aria-label={`Conversation with ${name}`}>
      <Head title={oneLine(thread.title, 80)} conversation={conversation} />
      {!isNew ? (
        <Transcript threadId={id} name={name} history={history} />
      ) : lacksModel ? (
        <EmptyState
          icon={KeyRound}
          title="Choose a model first"
          action={<Button onClick={() => navigate({ pane: 'settings' })}>Open Settings</Button>}
        >
          Add a provider's key under Settings, or choose a local model or another agent below.
        </EmptyState>
      ) : (
        <EmptyState icon={Sparkles} title="What should be done?">
          {name} works in {workspace}. You see each step, and can undo a whole turn.
        </EmptyState>
      )}
      <WatchList id={id} />
      {/^\/[^\s/]*$/.test(draft) && <SkillHints id={id} typed={draft.slice(1)} onPick={pickSkill} />}
      <Composer
        ref={input}
        threadId={id}
        name={name}
        held={lacksModel}
        onSend={(text) => act('conversations.send', { id, text })}
      >
        <Choices conversation={conversation} runners={runners} begun={!isNew} />
        {turn && (
          <Button icon={Square} onClick={() => act('conversations.stop', { id })}>
            Stop
          </Button>
        )}
      </Composer>
    </section>
  );
}

function Head({
  title,
  conversation: { id, workspace, usage },
}: {
  title: string;
  conversation: Conversation;
}): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <div className="conversation-head own-head cluster">
      <h2 className="truncate">{title}</h2>
      <span className="grow truncate muted" title={workspace}>
        {workspace.split(/[\\/]/).at(-1)}
      </span>
      <span className="muted">{describeUsage(usage)}</span>
      <IconButton icon={Trash2} label="Delete this conversation" onClick={() => setAsking(true)} />
      {asking && (
        <Confirm
          danger
          title="Delete this conversation?"
          description="Its messages go for good, and its jobs and watches end. Its changes to files stay, and the Log can still undo them."
          action="Delete"
          onConfirm={() => act('conversations.remove', { id })}
          onClose={() => setAsking(false)}
        />
      )}
    </div>
  );
}
