import { z } from 'zod';
import type { ToolCard } from '../../../shared/model/conversation';
import { clip } from '../../../shared/model/text';
import { failure, isRefusal, messageOf } from '../../../shared/rpc/errors';
import { parseParams } from '../../../shared/rpc/params';
import { MAX_PAGE_CHARS } from '../../tools/model/pages';
import type { AgentTool, ToolOutput, Turn } from '../runner';
import { toolboxOf } from './views';

export interface ToolCall {
  id: string;
  name: string;
  /** As the model gave it: a string if it was not valid JSON. */
  input: unknown;
}

export interface CallResult extends ToolOutput {
  call: ToolCall;
  failed: boolean;
}

// A full page and its notes. Past this, a tool has not bounded its own result.
const MAX_RESULT_CHARS = MAX_PAGE_CHARS + 1000;

function check(tools: readonly AgentTool[], { name, input }: ToolCall): { tool: AgentTool; input: unknown } {
  const tool = tools.find((offered) => offered.name === name);
  if (!tool) {
    const names = tools.map((offered) => offered.name).join(', ');
    throw failure('unknown_tool', `There is no tool named ${clip(name, 100)}. The tools are: ${names}.`);
  }
  if (typeof input !== 'object' || Array.isArray(input)) {
    const advice = 'Call it again, in smaller parts if your output limit cut it off.';
    throw failure('malformed_call', `The arguments were not a valid JSON object, so nothing was done. ${advice}`);
  }
  return { tool, input: tool.input instanceof z.ZodType ? parseParams(tool.input, input) : (input ?? {}) };
}

function firstText(input: unknown): string {
  return Object.values(input as object).find((value) => typeof value === 'string') ?? '';
}

async function perform(tools: readonly AgentTool[], call: ToolCall, turn: Turn): Promise<CallResult> {
  const card: ToolCard = { callId: call.id, tool: call.name, title: '', input: call.input, status: 'running' };
  let output: ToolOutput;
  let failed = false;
  try {
    turn.signal.throwIfAborted();
    const { tool, input } = check(tools, call);
    card.title = tool.title?.(input) ?? firstText(input);
    turn.emit({ type: 'tool', card: { ...card } });
    const given = await tool.run(input, turn);
    output = typeof given === 'string' ? { text: given } : given;
  } catch (error) {
    output = { text: messageOf(error) };
    failed = true;
    if (isRefusal(error)) card.refused = true;
  }
  const masked = turn.services.secrets.maskText(output.text) || '[Nothing]';
  const text = masked.length > MAX_RESULT_CHARS ? toolboxOf(turn).bound(masked) : masked;
  turn.emit({
    type: 'tool',
    card: { ...card, status: failed ? 'error' : 'completed', output: text, diff: output.diff },
  });
  return { ...output, text, call, failed };
}

/** Makes calls in their order, neighbours that change nothing together. A failure is a result, never a rejection. */
export async function* makeCalls(
  tools: readonly AgentTool[],
  calls: readonly ToolCall[],
  turn: Turn,
): AsyncGenerator<CallResult> {
  let together: Promise<CallResult>[] = [];
  for (const call of calls) {
    if (tools.find(({ name }) => name === call.name)?.readOnly) {
      together.push(perform(tools, call, turn));
      continue;
    }
    yield* await Promise.all(together);
    together = [];
    yield await perform(tools, call, turn);
  }
  yield* await Promise.all(together);
}

/** Makes calls that no model asked for one by one, and gives their results as one text. */
export async function reportOn(tools: readonly AgentTool[], calls: readonly ToolCall[], turn: Turn): Promise<string> {
  const reports: string[] = [];
  for await (const { call, text, failed } of makeCalls(tools, calls, turn)) {
    reports.push(`## ${call.name} ${clip(JSON.stringify(call.input), 200)}${failed ? ' failed' : ''}\n${text}`);
  }
  return reports.join('\n\n');
}
