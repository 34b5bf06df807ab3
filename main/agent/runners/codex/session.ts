import { z } from 'zod';
import { failure } from '../../../../shared/rpc/errors';
import type { RunnerOutcome } from '../../runner';
import type { LentTools } from '../lent-tools';
import type { Program } from '../program';
import { loggedOut } from '../vendor';
import type { Handlers } from './connection';
import { type Changes, changesSchema, describePatch } from './patch';
import { CODEX } from './vendor';

const count = z.number().catch(0);
const itemEvent = z.object({
  item: z.looseObject({ type: z.string(), id: z.string(), status: z.unknown().optional() }),
});
const delta = z.object({ itemId: z.string(), delta: z.string() });
const turnError = z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() });
const errorEvent = z.object({ error: turnError, willRetry: z.boolean() });
const turnEnd = z.object({ turn: z.object({ status: z.string(), error: turnError.nullish() }) });
const usageEvent = z.object({
  tokenUsage: z.object({
    last: z.object({
      inputTokens: count,
      cachedInputTokens: count,
      cacheWriteInputTokens: count,
      outputTokens: count,
      reasoningOutputTokens: count,
    }),
  }),
});
const addressed = z.object({ threadId: z.string() });
const toolCall = z.object({ tool: z.string(), arguments: z.unknown() });
const approval = z.object({ itemId: z.string() });

type Item = z.infer<typeof itemEvent>['item'];

/** What is declined without troubling the owner: with its shell and MCP servers off, Codex has no cause to ask. */
const DECLINED: Record<string, object | undefined> = {
  'item/commandExecution/requestApproval': { decision: 'decline' },
  'item/permissions/requestApproval': { permissions: {}, scope: 'turn' },
  'item/tool/requestUserInput': { answers: {} },
  'mcpServer/elicitation/request': { action: 'decline' },
};

function isUnauthorized({ codexErrorInfo: info }: z.infer<typeof turnError>): boolean {
  return info === 'unauthorized' || /"httpStatusCode":401\b/.test(JSON.stringify(info ?? null));
}

/** One turn of a Codex thread: turns what it reports into events, and answers what it asks. */
export class CodexSession implements Handlers {
  private readonly streamed = new Set<string>();
  private readonly patches = new Map<string, Changes>();
  private steps = 0;
  private inStep = false;
  private calledTool = false;

  constructor(
    private readonly program: Program,
    private readonly lent: LentTools,
    private readonly threadId: string,
    private readonly end: (outcome: RunnerOutcome) => void,
  ) {}

  notified(method: string, params: unknown): void {
    // The end of a sub-agent's turn is not the end of this one.
    if (addressed.safeParse(params).data?.threadId !== this.threadId) return;
    switch (method) {
      case 'item/started':
        return this.started(itemEvent.parse(params).item);
      case 'item/completed':
        return this.completed(itemEvent.parse(params).item);
      case 'item/agentMessage/delta': {
        const { itemId, delta: text } = delta.parse(params);
        this.streamed.add(itemId);
        return this.program.turn.emit({ type: 'text', text });
      }
      case 'thread/tokenUsage/updated':
        return this.finishStep(usageEvent.parse(params));
      case 'error': {
        const { error, willRetry } = errorEvent.parse(params);
        if (isUnauthorized(error)) throw loggedOut(CODEX, 'its key or login was rejected');
        if (willRetry) this.program.turn.emit({ type: 'notice', title: 'Codex is trying again', text: error.message });
        return;
      }
      case 'turn/completed': {
        const { status, error } = turnEnd.parse(params).turn;
        if (status === 'completed') return this.end({ outcome: 'natural' });
        throw failure('runner_failed', `Codex failed: ${error?.message ?? `its turn was ${status}`}`);
      }
    }
  }

  async asked(method: string, params: unknown): Promise<object | undefined> {
    const { turn, calls } = this.program;
    if (method === 'item/tool/call') {
      const { tool, arguments: input } = toolCall.parse(params);
      const { text, image, failed } = await this.lent.call(turn, tool, input);
      const images = image ? [{ type: 'inputImage', imageUrl: `data:${image.mimeType};base64,${image.data}` }] : [];
      return { success: !failed, contentItems: [{ type: 'inputText', text }, ...images] };
    }
    if (method !== 'item/fileChange/requestApproval') return DECLINED[method];
    const { itemId } = approval.parse(params);
    const changes = this.patches.get(itemId) ?? [];
    const refusal = await calls.permit(itemId, 'codex.apply_patch', (caller) =>
      describePatch(changes, caller, turn.options),
    );
    return { decision: refusal === undefined ? 'accept' : 'decline' };
  }

  private started(item: Item): void {
    const { turn, calls } = this.program;
    if (item.type === 'userMessage') return;
    if (!this.inStep) turn.emit({ type: 'step-start' });
    this.inStep = true;
    this.calledTool ||= item.type === 'dynamicToolCall' || item.type === 'fileChange';
    if (item.type === 'contextCompaction') turn.emit({ type: 'notice', title: 'Codex compacted its history' });
    if (item.type !== 'fileChange') return;
    const changes = changesSchema.parse(item.changes);
    this.patches.set(item.id, changes);
    const paths = changes.map(({ path }) => turn.caller().workspace.placeOf(path).shown);
    calls.show({ callId: item.id, tool: 'apply_patch', title: paths.join(', '), input: { paths } });
  }

  private completed({ type, id, status, text }: Item): void {
    if (type === 'agentMessage') {
      const rest = this.streamed.delete(id) ? '' : z.string().parse(text);
      if (rest) this.program.turn.emit({ type: 'text', text: rest });
    }
    if (!this.patches.delete(id)) return;
    const failed = status !== 'completed';
    this.program.calls.end(id, { failed, output: failed ? 'The patch was not applied.' : 'The patch was applied.' });
  }

  private finishStep({ tokenUsage: { last } }: z.infer<typeof usageEvent>): void {
    // Codex also reports the usage of earlier turns when it resumes.
    if (!this.inStep) return;
    const { turn } = this.program;
    const goesOn = this.calledTool;
    this.inStep = this.calledTool = false;
    turn.emit({
      type: 'step-finish',
      reason: goesOn ? 'tool-calls' : 'stop',
      usage: {
        input: last.inputTokens - last.cachedInputTokens - last.cacheWriteInputTokens,
        output: last.outputTokens,
        reasoning: last.reasoningOutputTokens,
        cacheRead: last.cachedInputTokens,
        cacheWrite: last.cacheWriteInputTokens,
        cost: null,
      },
    });
    if (++this.steps < (turn.options.maxIterations ?? Infinity) || !goesOn) return;
    this.program.interrupt?.();
    this.end({ outcome: 'max_iterations' });
  }
}
