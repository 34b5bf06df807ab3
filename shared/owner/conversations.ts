import { z } from 'zod';
import type { Conversation, RunnerSummary, TurnEvent, TurnResult } from '../model/conversation';
import { mcpNameSchema, mcpServerSchema, type McpServerSummary } from '../model/mcp';
import { MODES } from '../model/mode';
import { type KeyStatus, KEY_IDS } from '../model/provider';
import { baseUrlSchema } from '../model/settings';
import { method, none } from './method';

export const MAX_PROMPT_CHARS = 4_000_000;

const id = z.string();
const provider = z.enum(KEY_IDS);
const key = z
  .string()
  .trim()
  .regex(/^[!-~]{1,4096}$/, 'a key is one word of plain characters');
const model = z.string().trim().min(1).max(200);
const prompt = z.string().max(MAX_PROMPT_CHARS);
const choices = z.object({
  runner: z.string().optional(),
  model: model.nullable().optional(),
  baseUrl: baseUrlSchema.optional(),
  mode: z.enum(MODES).nullable().optional(),
  fullAccessTurns: z.int().min(1).optional(),
});
const origin = z.enum(['chat', 'cli']).default('chat');

export const conversationApi = {
  'conversations.runners': method<RunnerSummary[]>()(none),
  'conversations.create': method<Conversation>()(choices.extend({ workspace: z.string().min(1).optional(), origin })),
  'conversations.fork': method<Conversation>()(z.object({ id, origin })),
  'conversations.update': method<Conversation>()(choices.extend({ id })),
  /** Starts a turn, or joins the one under way. What follows shows in the chat thread. */
  'conversations.send': method()(z.object({ id, text: prompt.trim().min(1) })),
  'conversations.stop': method()(z.object({ id })),
  'conversations.remove': method()(z.object({ id })),
  'watches.cancel': method()(z.object({ id })),
  'conversations.skills': method<{ name: string; description: string }[]>()(z.object({ id })),

  /** Starts a turn that this client follows with `turns.next`, and that stops if the client goes. */
  'turns.start': method()(
    z.object({
      id,
      prompt,
      mode: z.enum(MODES).optional(),
      unattended: z.boolean().optional(),
      allowShell: z.boolean().optional(),
      allowWrite: z.boolean().optional(),
      standingShell: z.boolean().optional(),
      apiKey: key.optional(),
      system: prompt.optional(),
      appendSystem: prompt.optional(),
      maxIterations: z.int().min(1).optional(),
      firstCalls: z.array(z.object({ name: z.string(), params: z.unknown().optional() })).optional(),
      evaluate: z.boolean().optional(),
    }),
  ),
  /** Waits for news of that turn. No event is missed, however slowly they are taken. */
  'turns.next': method<{ events: TurnEvent[]; result: TurnResult | null }>()(none),
  /** Waits until every client that follows a turn has its result. */
  'turns.allTaken': method()(none),

  'mcp.add': method<McpServerSummary>()(z.object({ name: mcpNameSchema, server: mcpServerSchema })),
  /** Connects afresh, and takes its list of tools again. */
  'mcp.check': method<McpServerSummary>()(z.object({ name: mcpNameSchema })),
  'mcp.remove': method()(z.object({ name: mcpNameSchema })),

  'keys.list': method<KeyStatus[]>()(none),
  /** `model` becomes the default. If there is none yet, the provider's usual one does. */
  'keys.save': method<{ savedIn: string; newDefault?: string }>()(z.object({ provider, key, model: model.optional() })),
  'keys.remove': method()(z.object({ provider })),
};
