import { randomBytes } from 'node:crypto';
import { failure } from '../../../shared/rpc/errors';
import { waitUntil } from '../../core/signals';
import type { ModelResult } from '../../core/toolbox';

/** Claude Desktop and Claude Code give up on a silent call after 60 s. */
export const PATIENCE_MS = 45_000;
/** The longest that a tool whose only job is to wait may do so, which leaves it time to answer for itself. */
export const LONGEST_WAIT_MS = 40_000;
// Results stay after they are collected, since the reply that carried one may have been lost.
const MAX_KEPT = 200;

interface LongCall {
  tool: string;
  controller: AbortController;
  waiters: Set<(result: ModelResult) => void>;
  result?: ModelResult;
}

/** Calls that outlasted the client's patience. Each goes on as a job, and so runs exactly once. */
export class LongCalls {
  private readonly calls = new Map<string, LongCall>();

  /** `doing` says what a call that has no result yet may be waiting for. */
  constructor(private readonly doing: () => string) {}

  /** Takes over a call in flight, and gives the reply that stands for it. */
  adopt(tool: string, work: Promise<ModelResult>, controller: AbortController): ModelResult {
    for (const [id, { result }] of this.calls) if (result && this.calls.size >= MAX_KEPT) this.calls.delete(id);
    const id = `call-${randomBytes(4).toString('hex')}`;
    const call: LongCall = { tool, controller, waiters: new Set() };
    this.calls.set(id, call);
    void work.then((result) => {
      call.result = result;
      for (const waiter of call.waiters) waiter(result);
    });
    return this.notYet(id, call);
  }

  /** Answers `job_wait` and `job_stop` for one of these calls. Undefined leaves it to the real jobs. */
  answer(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ModelResult> | undefined {
    const { id, timeoutMs } = args;
    if ((tool !== 'job_wait' && tool !== 'job_stop') || typeof id !== 'string' || !id.startsWith('call-')) return;
    const call = this.calls.get(id);
    if (!call) {
      const text = `${id} is not known. Gangway may have restarted, which ends every call. Check what it had done.`;
      return Promise.resolve({ text, isError: true });
    }
    if (tool === 'job_stop') call.controller.abort(failure('cancelled', 'Stopped, as you asked.'));
    return this.wait(id, call, typeof timeoutMs === 'number' ? timeoutMs : LONGEST_WAIT_MS, signal);
  }

  /** Lines for `job_list`. */
  list(): string {
    return [...this.calls]
      .map(([id, { tool, result }]) => `\n[${id}: ${tool}, ${result ? 'ended' : 'running'}]`)
      .join('');
  }

  private async wait(id: string, call: LongCall, timeoutMs: number, signal: AbortSignal): Promise<ModelResult> {
    if (call.result) return call.result;
    const result = await waitUntil<ModelResult>(timeoutMs, signal, (settle) => {
      call.waiters.add(settle);
      return () => call.waiters.delete(settle);
    }).catch(() => undefined);
    return result ?? this.notYet(id, call);
  }

  private notYet(id: string, { tool }: LongCall): ModelResult {
    const handle = JSON.stringify({ id });
    const advice = `Do not repeat it. Get its result with job_wait ${handle}, or end it with job_stop.`;
    return { text: `This ${tool} call has not finished${this.doing()}, and goes on as a job. ${advice}` };
  }
}
