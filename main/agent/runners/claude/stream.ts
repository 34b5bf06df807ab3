import { z } from 'zod';
import { failure } from '../../../../shared/rpc/errors';
import type { RunnerOutcome } from '../../runner';
import type { Program } from '../program';
import { loggedOut } from '../vendor';
import { isLent, titleOf } from './tools';
import { CLAUDE } from './vendor';

const count = z.number().catch(0);
const blocks = z.array(z.looseObject({ type: z.string(), text: z.string().optional() }));
const content = z.union([z.string().transform((text) => [{ type: 'text', text }]), blocks]);
const chatMessage = z.object({ message: z.object({ content }), error: z.string().nullish() });
const toolUse = z.object({ id: z.string(), name: z.string(), input: z.record(z.string(), z.unknown()).catch({}) });
const toolResult = z.object({ tool_use_id: z.string(), content: content.default([]), is_error: z.boolean().nullish() });
const streamEvent = z.object({
  event: z.object({ type: z.string(), delta: z.object({ text: z.string().optional() }).optional() }),
});
const retry = z.object({ attempt: count, error: z.string().catch('unknown'), error_status: z.number().nullish() });
const result = z.object({
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  total_cost_usd: count,
  usage: z.object({
    input_tokens: count,
    output_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
  }),
});

const LOGGED_OUT = 'authentication_failed';

/** Turns what Claude reports into a turn's events. */
export class ClaudeStream {
  private streamed = false;

  constructor(private readonly program: Program) {}

  /** Gives the outcome once the turn has ended. Kinds of message that it does not know are passed over. */
  take(message: Record<string, unknown>): RunnerOutcome | void {
    const isSubAgent = !!message.parent_tool_use_id;
    switch (message.type) {
      case 'system':
        return this.system(message);
      case 'stream_event':
        return isSubAgent ? undefined : this.words(streamEvent.parse(message).event);
      case 'assistant':
        return this.assistant(chatMessage.parse(message), isSubAgent);
      case 'user':
        return this.results(chatMessage.parse(message));
      case 'result':
        return this.end(result.parse(message));
    }
  }

  private system(message: Record<string, unknown>): void {
    const { turn } = this.program;
    if (message.subtype === 'init' && !turn.options.ephemeral) turn.saveResumeId(z.string().parse(message.session_id));
    if (message.subtype === 'compact_boundary')
      turn.emit({ type: 'notice', title: 'Claude Code compacted its history' });
    if (message.subtype !== 'api_retry') return;
    const { attempt, error, error_status: status } = retry.parse(message);
    // The first retry may be with a renewed token. Later ones would go on for minutes.
    if (error === LOGGED_OUT && attempt > 1) throw loggedOut(CLAUDE, 'its key or login was rejected');
    turn.emit({
      type: 'notice',
      title: `Claude Code is trying again (${status ? `HTTP ${status}` : 'no connection'})`,
    });
  }

  private words({ type, delta }: z.infer<typeof streamEvent>['event']): void {
    const { turn } = this.program;
    if (type === 'message_start') turn.emit({ type: 'step-start' });
    if (!delta?.text) return;
    this.streamed = true;
    turn.emit({ type: 'text', text: delta.text });
  }

  private assistant({ message, error }: z.infer<typeof chatMessage>, isSubAgent: boolean): void {
    const { turn, calls } = this.program;
    if (error === LOGGED_OUT) throw loggedOut(CLAUDE);
    // The result repeats an error's text.
    if (error) return;
    for (const block of message.content) {
      if (block.type === 'text' && !isSubAgent) {
        if (!this.streamed) turn.emit({ type: 'text', text: block.text ?? '' });
        this.streamed = false;
      }
      if (block.type !== 'tool_use') continue;
      const { id: callId, name: tool, input } = toolUse.parse(block);
      if (!isLent(tool)) calls.show({ callId, tool, input, title: titleOf(tool, input, turn.caller()) });
    }
  }

  private results({ message }: z.infer<typeof chatMessage>): void {
    for (const block of message.content.filter(({ type }) => type === 'tool_result')) {
      const { tool_use_id: callId, content: parts, is_error: failed } = toolResult.parse(block);
      const output = parts.map(({ type, text }) => text ?? `[${type}]`).join('\n');
      this.program.calls.end(callId, { failed: !!failed, output: output.replace(/<\/?tool_use_error>/g, '') });
    }
  }

  private end({
    subtype,
    is_error,
    result: text,
    errors,
    usage,
    total_cost_usd,
  }: z.infer<typeof result>): RunnerOutcome {
    this.program.turn.emit({
      type: 'step-finish',
      reason: is_error ? 'error' : 'stop',
      usage: {
        input: usage.input_tokens,
        output: usage.output_tokens,
        reasoning: 0,
        cacheRead: usage.cache_read_input_tokens,
        cacheWrite: usage.cache_creation_input_tokens,
        cost: total_cost_usd,
      },
    });
    if (subtype === 'error_max_turns') return { outcome: 'max_iterations' };
    if (is_error) throw failure('runner_failed', `Claude Code failed: ${errors.join(' ') || text || subtype}`);
    return { outcome: 'natural', text: text || undefined };
  }
}
