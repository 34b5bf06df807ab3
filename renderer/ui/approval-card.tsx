import './approval-card.css';
import { type MouseEvent, type ReactNode, useEffect, useId, useState } from 'react';
import { type Approval, type ApprovalAnswer, isForRegistry } from '../../shared/model/approval';
import { REGISTRY_NAMES } from '../../shared/model/registries';
import { describeRule } from '../../shared/model/rule';
import { makeVisible, oneLine } from '../../shared/model/text';
import { act, useHost } from '../store/host';
import { Avatar, useAgentName } from './agent';
import { EffectDetail } from './approval-effects';
import { Button } from './button';
import { CodeBlock, Diff } from './code';
import { Input } from './controls';
import { Scroller } from './layout';
import { TimeLeft } from './time';

/** A click that comes sooner than this after a card has appeared or moved was aimed at something else. */
const ARMING_MS = 600;

interface ApprovalCardProps {
  approval: Approval;
  /** Its place in a list. When that changes, the card has moved under the pointer. */
  position?: number;
}

/** Key it by the approval's id, so that nothing typed or armed passes to the next one. */
export function ApprovalCard({ approval, position = 0 }: ApprovalCardProps): ReactNode {
  const name = useAgentName(approval.agentId, approval.agentLabel);
  const whom = useHost(({ conversations }) => (conversations[approval.agentId] ? 'every conversation' : 'this agent'));
  const [message, setMessage] = useState('');
  const [sending, setSending] = useState(false);
  const disabled = !useArmed(position) || sending;
  const rulesId = useId();

  async function send(answer: ApprovalAnswer): Promise<void> {
    setSending(true);
    const reason = answer === 'no' ? message.trim() || undefined : undefined;
    if (!(await act('approvals.answer', { id: approval.id, answer, message: reason }))) setSending(false);
  }

  const answerWith = (answer: ApprovalAnswer) => (event: MouseEvent) => {
    if (event.detail === 1) window.addEventListener('click', dropSecondClick, { capture: true, once: true });
    void send(answer);
  };

  return (
    <article className="approval" aria-label={`Approval for ${name}`}>
      <div className="approval-head cluster">
        <Avatar id={approval.agentId} label={approval.agentLabel} />
        <div className="grow">
          <div className="truncate">
            <strong>
              <bdi>{name}</bdi>
            </strong>{' '}
            <span className="muted">asks to</span>
          </div>
          <div className="truncate">{oneLine(approval.summary, 200)}</div>
        </div>
        <span className="approval-time muted">
          <TimeLeft until={approval.expiresAt} /> left
        </span>
      </div>
      <Scroller className="approval-body">
        {approval.effects.map((effect, index) => (
          <EffectDetail key={index} effect={effect} />
        ))}
        {approval.diff && <Diff text={approval.diff} />}
        {approval.detail && <CodeBlock label="Details" text={approval.detail} />}
      </Scroller>
      {approval.rules.length > 0 && (
        <Scroller id={rulesId} className="approval-rules">
          <div className="muted">“Always allow” also lets {whom}, from now on:</div>
          {approval.rules.map((rule, index) => (
            <code key={index}>{makeVisible(describeRule(rule))}</code>
          ))}
        </Scroller>
      )}
      {isForRegistry(approval) && (
        <div className="approval-actions cluster">
          <p className="grow muted">This is one of the usual package registries: {REGISTRY_NAMES}.</p>
          <Button disabled={disabled} onClick={answerWith('registries')}>
            Always allow them all
          </Button>
        </div>
      )}
      <div className="approval-actions">
        <Input
          aria-label="Message to send if you deny"
          placeholder="If you deny, say why (optional)"
          value={message}
          onChange={({ target }) => setMessage(target.value)}
        />
        <Button disabled={disabled} onClick={answerWith('no')}>
          Deny
        </Button>
        {approval.rules.length > 0 && (
          <Button disabled={disabled} aria-describedby={rulesId} onClick={answerWith('always')}>
            Always allow
          </Button>
        )}
        <Button variant="primary" disabled={disabled} onClick={answerWith('once')}>
          Allow once
        </Button>
      </div>
    </article>
  );
}

function useArmed(position: number): boolean {
  const [armedAt, setArmedAt] = useState<number | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setArmedAt(position), ARMING_MS);
    return () => clearTimeout(timer);
  }, [position]);
  return armedAt === position;
}

/** The second half of a double click must not reach whatever has taken the card's place. */
function dropSecondClick(event: UIEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
