import { messageOf, refusal } from '../../../shared/rpc/errors';
import type { ApprovalRequest } from '../approvals';
import type { Caller } from '../caller';
import { decide } from '../policy';
import type { SandboxParts } from './parts';

/** Decides, asks and logs for something that a running command does, and that no call planned. Rejects on a no. */
export async function permit(
  { approvals, events, log }: SandboxParts,
  caller: Caller,
  request: ApprovalRequest,
): Promise<void> {
  const record = Object.assign(log.begin(caller, request.method, {}), { summary: request.summary });
  try {
    record.decision = 'refused';
    if (events.state.paused) throw refusal('paused', 'The owner has paused all agents.');
    const verdict = decide(request.effects, caller.permissions);
    if (verdict.kind === 'refuse') throw verdict.error;
    if (verdict.kind === 'ask') await approvals.ask(caller, request);
    record.decision = verdict.kind === 'ask' ? 'approved' : verdict.byRule ? 'rule' : 'allowed';
    log.finish(record, 'ok');
  } catch (error) {
    const { reason } = error as { reason?: string };
    if (reason === 'denied' || reason === 'expired') record.decision = reason;
    record.error = messageOf(error);
    log.finish(record, 'error');
    throw error;
  }
}
