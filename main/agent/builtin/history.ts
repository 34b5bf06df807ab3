import { isDeepStrictEqual } from 'node:util';
import type { ModelMessage, ToolResultPart } from 'ai';
import type { Usage } from '../../../shared/model/conversation';
import { withoutPictures } from '../models/messages';
import type { Turn } from '../runner';
import type { CallResult } from '../tools/calls';

export const CHARS_PER_TOKEN = 4;
// About what a provider counts for one, however many bytes it has.
const PICTURE_CHARS = 1600 * CHARS_PER_TOKEN;
const UNFINISHED =
  'The turn was interrupted, and this call may or may not have taken effect. Check before repeating it.';

export function estimate(messages: readonly ModelMessage[]): number {
  const text = JSON.stringify(messages, (_, value: { mediaType?: unknown; data?: unknown } | null) =>
    value?.data && String(value.mediaType).startsWith('image/') ? ' '.repeat(PICTURE_CHARS) : value,
  );
  return text.length / CHARS_PER_TOKEN;
}

/** Half of an emoji, as a server that cuts its output can leave, makes the whole request invalid JSON for Anthropic. */
function wellFormed(messages: ModelMessage[]): ModelMessage[] {
  return JSON.parse(JSON.stringify(messages), (_, value: unknown) =>
    typeof value === 'string' ? value.toWellFormed() : value,
  ) as ModelMessage[];
}

function outputOf({ text, image, failed }: Omit<CallResult, 'call'>): ToolResultPart['output'] {
  if (!image) return { type: failed ? 'error-text' : 'text', value: text };
  const picture = { type: 'file', mediaType: image.mimeType, data: { type: 'data', data: image.data } } as const;
  return { type: 'content', value: [{ type: 'text', text }, picture] };
}

/** What the model has been told and has said. Each message is saved as it is added, so a crash loses none. */
export class History {
  messages: ModelMessage[] = [];
  /** The provider's last count, and a guess for what came after. */
  tokens = 0;

  constructor(private readonly turn: Turn) {
    if (turn.subtask) return;
    const { conversationId, resumeId, services } = turn;
    this.messages = services.conversationStore.messages(resumeId ?? conversationId) as ModelMessage[];
    this.tokens = estimate(this.messages);
    if (turn.fork) this.replace(this.messages);
    if (resumeId) turn.saveResumeId(conversationId);
    this.answerUnfinishedCalls();
  }

  add(...given: ModelMessage[]): void {
    const messages = wellFormed(given);
    const { subtask, services, conversationId } = this.turn;
    if (!subtask && this.messages.length === 0) this.turn.saveResumeId(conversationId);
    if (!subtask) services.conversationStore.addMessages(conversationId, messages);
    this.messages.push(...messages);
    this.tokens += estimate(messages);
  }

  addReply(messages: ModelMessage[], { input, cacheRead, cacheWrite, output }: Usage): void {
    this.add(...messages);
    if (input + cacheRead + cacheWrite > 0) this.tokens = input + cacheRead + cacheWrite + output;
  }

  addResult({ call, ...result }: CallResult): void {
    const part = { type: 'tool-result' as const, toolCallId: call.id, toolName: call.name, output: outputOf(result) };
    this.add({ role: 'tool', content: [part] });
  }

  replace(messages: ModelMessage[]): void {
    const { subtask, services, conversationId } = this.turn;
    if (!subtask) services.conversationStore.replaceMessages(conversationId, messages);
    this.messages = messages;
    this.tokens = estimate(messages);
  }

  /** Says whether there were any. */
  dropPictures(): boolean {
    const rest = this.messages.map(withoutPictures);
    if (isDeepStrictEqual(rest, this.messages)) return false;
    this.replace(rest);
    return true;
  }

  /** Providers refuse a history in which a call has no result. */
  private answerUnfinishedCalls(): void {
    const lastReply = this.messages.findLastIndex(({ role }) => role === 'assistant');
    const parts = this.messages.slice(lastReply).flatMap(({ content }) => (Array.isArray(content) ? [...content] : []));
    const answered = new Set(parts.flatMap((part) => (part.type === 'tool-result' ? [part.toolCallId] : [])));
    for (const part of parts) {
      if (part.type !== 'tool-call' || answered.has(part.toolCallId)) continue;
      this.addResult({
        call: { id: part.toolCallId, name: part.toolName, input: null },
        text: UNFINISHED,
        failed: true,
      });
    }
  }
}
