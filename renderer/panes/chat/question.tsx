import './question.css';
import { CornerDownRight, MessageCircleQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ChatEntry, QuestionBody } from '../../../shared/model/chat';
import { makeVisible } from '../../../shared/model/text';
import { act } from '../../store/host';
import { Button } from '../../ui/button';
import { Input } from '../../ui/controls';
import { TimeLeft } from '../../ui/time';
import { AgentText } from '../../ui/agent-text';
import { useDraft } from './use-draft';

export function WaitingQuestion({ question, name }: { question: ChatEntry<QuestionBody>; name: string }): ReactNode {
  const { text, defaultResponse, expiresAt } = question.body;
  const [draft, setDraft] = useDraft(`question ${question.id}`);
  const answer = (response: string): void => void act('chat.answer', { entryId: question.id, response });
  return (
    <form
      className="question question-waiting"
      aria-label={`Question from ${name}`}
      onSubmit={(event) => {
        event.preventDefault();
        answer(draft.trim());
      }}
    >
      <div className="question-head cluster">
        <MessageCircleQuestionMark />
        <span className="grow truncate">Question from {name}</span>
        <span className="muted">
          <TimeLeft until={expiresAt} /> left
        </span>
      </div>
      <AgentText text={text} />
      <div className="cluster">
        <Input
          aria-label="Your answer"
          placeholder="Your answer"
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
        />
        <Button type="submit" variant="primary" disabled={!draft.trim() && !defaultResponse}>
          Answer
        </Button>
      </div>
      {defaultResponse && (
        <p className="question-default muted">
          If you leave this empty or time runs out, the answer is <q>{makeVisible(defaultResponse)}</q>
        </p>
      )}
    </form>
  );
}

export function SettledQuestion({ body }: { body: QuestionBody }): ReactNode {
  return (
    <div className="question">
      <AgentText text={body.text} />
      <div className="question-outcome">
        <CornerDownRight />
        <p className="plain-text">
          <span className="muted">{outcomeOf(body)}</span>{' '}
          {body.status !== 'withdrawn' && (body.response || body.defaultResponse)}
        </p>
      </div>
    </div>
  );
}

function outcomeOf({ status, defaultResponse }: QuestionBody): string {
  if (status === 'answered') return 'You answered:';
  if (status === 'withdrawn') return 'The agent stopped waiting for an answer.';
  return defaultResponse ? 'Time ran out, so the default was used:' : 'Time ran out.';
}
