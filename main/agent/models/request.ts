import { setTimeout as sleep } from 'node:timers/promises';
import { type FinishReason, jsonSchema, type ModelMessage, streamText, type ToolSet } from 'ai';
import { z } from 'zod';
import type { Usage } from '../../../shared/model/conversation';
import { failure, RpcError } from '../../../shared/rpc/errors';
import { inputSchemaOf } from '../../tools/model/schema';
import type { AgentTool, Turn } from '../runner';
import type { ToolCall } from '../tools/calls';
import { faultOf } from './faults';
import { CACHE_UP_TO_HERE, forModel } from './messages';
import type { Model } from './model';
import { requireRoom, servedWindow } from './ollama';
import { usageOf } from './prices';

export interface Request {
  system: string;
  messages: readonly ModelMessage[];
  tools?: readonly AgentTool[];
  onText?(text: string): void;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  /** What to add to the history. It carries the signatures that providers want back. */
  messages: ModelMessage[];
  reason: FinishReason;
  usage: Usage;
}

const RETRIES = 5;
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 60_000;

// The SDK would print these to the terminal, in the middle of what `gangway run` writes.
globalThis.AI_SDK_LOG_WARNINGS = false;

const schemas = new WeakMap<z.ZodType, object>();

function schemaOf(input: AgentTool['input']): object {
  if (!(input instanceof z.ZodType)) return input;
  let schema = schemas.get(input);
  if (!schema) schemas.set(input, (schema = inputSchemaOf(input)));
  return schema;
}

/** Arguments are checked when the call is made, so that a mistake goes back to the model as a result. */
function toolSetOf(tools: readonly AgentTool[]): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, input }) => [name, { description, inputSchema: jsonSchema(schemaOf(input)) }]),
  );
}

async function attempt(model: Model, { system, messages, tools, onText }: Request, turn: Turn): Promise<Reply> {
  const result = streamText({
    model: model.client,
    instructions: system ? { role: 'system', content: system, providerOptions: CACHE_UP_TO_HERE } : undefined,
    // Given as `messages`, the whole history would be validated again at every step, which holds up the host.
    prompt: '',
    prepareStep: () => ({ messages: forModel(messages, model) }),
    tools: tools && toolSetOf(tools),
    temperature: turn.options.temperature,
    maxOutputTokens: turn.options.maxOutputTokens,
    providerOptions: model.providerOptions,
    abortSignal: turn.signal,
    // Its own retries are silent, and stop once a stream has begun.
    maxRetries: 0,
    onError() {},
  });
  const calls: ToolCall[] = [];
  for await (const part of result.stream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') onText?.(part.text);
    if (part.type === 'tool-call') calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
  }
  turn.signal.throwIfAborted();
  const { finishReason: reason, rawFinishReason, providerMetadata, response, text, usage } = await result.finalStep;
  if (reason === 'error' || reason === 'interrupted' || (reason === 'other' && !rawFinishReason)) {
    throw new Error('the stream ended before the answer did');
  }
  const { signatures } = providerMetadata ?? {};
  const replies = response.messages.filter(({ role }) => role === 'assistant');
  return {
    text,
    calls,
    messages: signatures ? replies.map((reply) => ({ ...reply, providerOptions: { signatures } })) : replies,
    reason,
    usage: await usageOf(model, usage),
  };
}

/** An answer to a request that was cut is not used. */
async function attemptWhole(model: Model, request: Request, turn: Turn): Promise<Reply> {
  const { system, messages, tools = [] } = request;
  const sent = (): unknown => [
    system,
    forModel(messages, model).map(({ content }) => content),
    tools.map(({ name, description, input }) => [name, description, schemaOf(input)]),
  ];
  requireRoom(model, sent);
  const reply = await attempt(model, request, turn);
  if (model.servedWindow !== undefined) return reply;
  model.servedWindow = await servedWindow(model, turn.signal);
  requireRoom(model, sent);
  return reply;
}

/** One request, tried again with backoff while its fault may pass. Rejects with its `Fault`'s reason. */
export async function ask(model: Model, request: Request, turn: Turn): Promise<Reply> {
  for (let retries = 0; ; retries++) {
    try {
      return await attemptWhole(model, request, turn);
    } catch (error) {
      turn.signal.throwIfAborted();
      if (error instanceof RpcError) throw error;
      const {
        reason,
        message,
        waitMs = FIRST_WAIT_MS * 2 ** retries * (1 + Math.random() / 4),
      } = faultOf(error, model);
      if (reason !== 'passing' || retries === RETRIES || waitMs > MAX_WAIT_MS) throw failure(reason, message);
      turn.emit({ type: 'notice', title: `Trying again in ${Math.ceil(waitMs / 1000)} s`, text: message });
      await sleep(waitMs, undefined, { signal: turn.signal });
    }
  }
}

/** A request beside the conversation, whose cost still counts towards the turn. */
export async function askAside(model: Model, system: string, prompt: string, turn: Turn): Promise<string> {
  turn.emit({ type: 'step-start' });
  const { text, reason, usage } = await ask(model, { system, messages: [{ role: 'user', content: prompt }] }, turn);
  turn.emit({ type: 'step-finish', reason, usage });
  return text.trim();
}
