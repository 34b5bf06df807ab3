import { randomUUID } from 'node:crypto';
import { type Approval, type ApprovalAnswer, isForRegistry } from '../../shared/model/approval';
import { failure, invalidParam, refusal } from '../../shared/rpc/errors';
import type { Caller } from './caller';
import type { Events } from './events';
import type { Notices } from './notices';
import { isCovered, rulesFor } from './rules';
import { waitUntil } from './signals';

export type ApprovalRequest = Pick<Approval, 'method' | 'summary' | 'effects' | 'diff' | 'detail'>;

interface Reply {
  answer: ApprovalAnswer;
  message?: string;
}

const APPROVAL_LIFE_MS = 5 * 60_000;
// Well above what an agent working in parallel asks at once.
const MAX_WAITING_PER_AGENT = 50;

const NOBODY_TO_ASK =
  "This needs the owner's approval, and nobody is there to ask. The owner can open the tray app or the panel " +
  '("gangway open"), allow it ahead with "gangway rules add", or start Gangway with --mode full-access. ' +
  'Where there is no sandbox, --allow-shell allows commands.';

const UNATTENDED =
  "This needs the owner's approval, which an unattended run cannot ask for. Nothing was done. The owner can allow " +
  `a command with a rule (gangway rules add 'Bash(npm test:*)'), or everything with --full-access.`;

/** The one queue of calls that wait for the owner. */
export class Approvals {
  private readonly waiting = new Map<string, { approval: Approval; caller: Caller; settle(reply: Reply): void }>();

  constructor(
    private readonly events: Events,
    private readonly notices: Notices,
  ) {}

  /** Resolves on a yes. Rejects on a no, on expiry, when the caller goes, or at once if nobody can be asked. */
  async ask(caller: Caller, request: ApprovalRequest): Promise<void> {
    if (caller.unattended) throw refusal('nobody_to_ask', UNATTENDED);
    if (!this.events.attended) throw refusal('nobody_to_ask', NOBODY_TO_ASK);
    if (
      this.events.state.approvals.filter(({ agentId }) => agentId === caller.agentId).length >= MAX_WAITING_PER_AGENT
    ) {
      throw refusal('too_many_approvals', `${MAX_WAITING_PER_AGENT} of your calls already wait for the owner.`);
    }
    const createdAt = Date.now();
    const approval: Approval = {
      ...request,
      id: randomUUID(),
      agentId: caller.agentId,
      agentLabel: caller.label,
      rules: rulesFor(request.effects),
      createdAt,
      expiresAt: createdAt + APPROVAL_LIFE_MS,
    };
    const reply = await waitUntil<Reply>(APPROVAL_LIFE_MS, caller.signal, (settle) =>
      this.post(approval, caller, settle),
    );
    if (!reply) throw refusal('expired', 'The owner did not answer within five minutes. Nothing was done.');
    if (reply.answer === 'no')
      throw refusal('denied', `The owner said no${reply.message ? `: ${reply.message}` : '.'}`);
    if (reply.answer === 'once') return;
    caller.saveRules(reply.answer === 'always' ? approval.rules : [{ kind: 'registries' }]);
    this.releaseCovered();
  }

  /** Lets through what waits for something that a new rule has since allowed. */
  releaseCovered(): void {
    for (const { approval, caller, settle } of this.waiting.values()) {
      const { rules } = caller.renew().permissions;
      if (approval.rules.length > 0 && approval.effects.every((effect) => isCovered(effect, rules)))
        settle({ answer: 'once' });
    }
  }

  /** The first answer wins. */
  answer(id: string, reply: Reply): void {
    const waiting = this.waiting.get(id);
    // Just after sleep, its alarm may not have rung yet.
    if (!waiting || Date.now() > waiting.approval.expiresAt) {
      throw failure('not_waiting', 'That request is no longer waiting, so this answer changed nothing.');
    }
    if (reply.answer === 'always' && waiting.approval.rules.length === 0) {
      throw invalidParam('answer', 'no rule can be saved for this request');
    }
    if (reply.answer === 'registries' && !isForRegistry(waiting.approval)) {
      throw invalidParam('answer', 'this request is not for a package registry');
    }
    waiting.settle(reply);
  }

  private post(approval: Approval, caller: Caller, settle: (reply: Reply) => void): () => void {
    this.waiting.set(approval.id, { approval, caller, settle });
    this.publish();
    void this.notices.show(`approval ${approval.agentId}`, {
      title: `${approval.agentLabel} needs your approval`,
      body: approval.summary,
      urgency: 'normal',
      destination: {
        pane: this.events.state.conversations[approval.agentId] ? 'chat' : 'permissions',
        id: approval.agentId,
      },
    });
    return () => {
      this.waiting.delete(approval.id);
      this.publish();
    };
  }

  private publish(): void {
    this.events.set({ approvals: [...this.waiting.values()].map(({ approval }) => approval) });
  }
}
