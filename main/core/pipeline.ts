import type { Effect } from '../../shared/model/effect';
import type { Decision } from '../../shared/model/log';
import { clip } from '../../shared/model/text';
import { ErrorCode, failure, refusal, RpcError } from '../../shared/rpc/errors';
import { parseParams } from '../../shared/rpc/params';
import { toRpcError } from '../os/errno';
import type { ApprovalRequest, Approvals } from './approvals';
import type { Caller, CallerSource } from './caller';
import type { Events } from './events';
import type { Log, LogRecord } from './log';
import { decide } from './policy';
import type { Sandboxes } from './sandbox/sandboxes';
import type { SecretFiles } from './secret-files';
import type { Secrets } from './secrets';
import { withStrings } from './text/long-text';
import type { Call, Plan, Tool } from './tool';
import { changesFiles } from './undo/scope';
import type { Undo } from './undo/undo';

export interface PipelineParts {
  events: Events;
  approvals: Approvals;
  log: Log;
  secrets: Secrets;
  secretFiles: SecretFiles;
  undo: Undo;
  sandboxes: Sandboxes;
}

/** What a door needs of the pipeline. */
export interface Gate {
  /** Rejects only with an `RpcError`. */
  call(source: CallerSource, method: string, params: unknown): Promise<unknown>;
  /** The same, but a field of the result may be a `LongText`. */
  callUndecoded(source: CallerSource, method: string, params: unknown): Promise<unknown>;
}

// A file that changes under every approval must not keep the owner answering for ever.
const MAX_ASKS = 3;

const UNRECORDED: Call = { outlive() {}, claimLater: () => () => {} };

function revealsSecret(effect: Effect): boolean {
  return effect.kind === 'read' && effect.secret;
}

function changesSomething(effect: Effect): boolean {
  return effect.kind === 'command' ? !effect.readOnly : effect.kind !== 'read';
}

/** Every call from every door goes this way: validate, plan, decide, ask, run under undo, redact, log. */
export class Pipeline<Services extends PipelineParts> implements Gate {
  private tools: Promise<Map<string, Tool<Services>>> | undefined;
  private inFlight = 0;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly loadTools: () => Promise<readonly Tool<Services>[]>,
    private readonly services: Services,
  ) {}

  call(source: CallerSource, method: string, params: unknown): Promise<unknown> {
    return this.callUndecoded(source, method, params).then(withStrings);
  }

  async callUndecoded(source: CallerSource, method: string, params: unknown): Promise<unknown> {
    this.tools ??= this.loadTools().then((tools) => new Map(tools.map((tool) => [tool.name, tool])));
    const tool = (await this.tools).get(method);
    if (!tool) {
      throw new RpcError(ErrorCode.methodNotFound, 'method_not_found', `Method not found: ${clip(method, 100)}`);
    }
    const { log, secrets, secretFiles, undo, sandboxes } = this.services;
    const caller = source();
    caller.signal.throwIfAborted();
    const record = log.begin(caller, method, params);
    this.inFlight++;
    try {
      // First as well, since planning looks at the disk and may ask git.
      this.refuseIfPaused(tool);
      const plan = await this.authorise(tool, parseParams(tool.params, params), caller, source, record);
      const isUndoable = plan.effects.some(changesFiles);
      if (!isUndoable && plan.effects.some(changesSomething)) log.commit(record);
      else log.note(record);
      if (plan.effects.length > 0) {
        undo.meet(caller);
        await secretFiles.keepUp(caller.workspace);
      }
      const result = await (isUndoable
        ? undo.record(caller, record, plan.effects, (call) => {
            sandboxes.admit(plan.effects);
            return plan.run(call);
          })
        : plan.run(UNRECORDED));
      // A command may print a .env file that it has only just made.
      if (plan.effects.some(({ kind }) => kind === 'command')) await secretFiles.learn(caller.workspace);
      // Whoever was allowed to read a secret file gets it as it is. The log gets none of it.
      const revealed = plan.effects.some(revealsSecret);
      const shown = revealed ? result : secrets.mask(result);
      if (plan.record && !revealed) Object.assign(record, plan.record(shown));
      log.finish(record, 'ok');
      return shown;
    } catch (thrown) {
      const { code, reason, message } = toRpcError(caller.signal.aborted ? caller.signal.reason : thrown);
      record.error = message;
      record.decision = decisionAfter(record.decision, code, reason);
      log.finish(record, 'error');
      throw new RpcError(code, reason, secrets.maskText(message));
    } finally {
      if (--this.inFlight === 0) this.onIdle?.();
    }
  }

  /** Settles when no call is in flight. Abort them first. */
  idle(): Promise<void> {
    return this.inFlight === 0 ? Promise.resolve() : new Promise((resolve) => (this.onIdle = resolve));
  }

  private refuseIfPaused({ talks }: Tool<Services>): void {
    if (talks || !this.services.events.state.paused) return;
    throw refusal(
      'paused',
      'The owner has paused all agents. Nothing was done. You can still use the agent.* methods.',
    );
  }

  /** Returns a plan that may run now. After a wait it plans again, and a yes holds only for what the owner saw. */
  private async authorise(
    tool: Tool<Services>,
    params: unknown,
    caller: Caller,
    source: CallerSource,
    record: LogRecord,
  ): Promise<Plan<unknown>> {
    const { approvals, log, undo } = this.services;
    let approved: string | undefined;
    for (let asks = 0; ; asks++, caller = source()) {
      const plan = await tool.plan(params, caller, this.services);
      if (plan.effects.some(({ kind }) => kind === 'write')) await undo.judge(plan.effects, caller.workspace);
      record.summary = plan.summary;
      record.params = plan.loggedParams ?? record.params;
      caller.signal.throwIfAborted();
      this.refuseIfPaused(tool);
      const verdict = decide(plan.effects, caller.permissions);
      if (verdict.kind === 'refuse') throw verdict.error;
      if (verdict.kind === 'allow') {
        record.decision = approved ? 'approved' : verdict.byRule ? 'rule' : 'allowed';
        return plan;
      }

      const request = await requestFor(tool.name, plan, verdict.effects);
      const seen = JSON.stringify(request);
      if (seen === approved) return plan;
      if (asks === MAX_ASKS)
        throw failure('changed', 'What this call would touch kept changing while the owner was asked.');
      record.decision = 'waiting';
      log.note(record);
      await approvals.ask(caller, request);
      record.decision = 'approved';
      approved = seen;
    }
  }
}

async function requestFor(method: string, plan: Plan<unknown>, effects: Effect[]): Promise<ApprovalRequest> {
  const request = { method, summary: plan.summary, effects };
  try {
    return { ...request, ...(await plan.preview?.()) };
  } catch (error) {
    // A call that is bound to fail is not worth the owner's time, unless its failing would tell of a secret.
    if (effects.some(revealsSecret)) return request;
    throw error;
  }
}

function decisionAfter(sofar: Decision, code: ErrorCode, reason: string): Decision {
  if (reason === 'denied') return 'denied';
  if (reason === 'expired') return 'expired';
  if (code === ErrorCode.refused || code === ErrorCode.capabilityDisabled) return 'refused';
  return sofar === 'waiting' ? 'expired' : sofar;
}
