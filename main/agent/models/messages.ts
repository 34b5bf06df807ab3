import type { ModelMessage, ToolCallPart, ToolResultPart } from 'ai';
import type { Model } from './model';
import { withSignatures } from './openrouter';

export const CACHE_UP_TO_HERE = { anthropic: { cacheControl: { type: 'ephemeral' } } };

const plain = (name: string): string => name.replace(/[^\w-]/g, '_') || '_';

export function withoutPictures(message: ModelMessage): ModelMessage {
  if (message.role !== 'tool') return message;
  const content = message.content.map((part) =>
    part.type === 'tool-result' && part.output.type === 'content'
      ? { ...part, output: { type: 'text' as const, value: withNote(part.output.value) } }
      : part,
  );
  return { ...message, content };
}

function withNote(parts: Extract<ToolResultPart['output'], { type: 'content' }>['value']): string {
  return parts
    .map((part) => (part.type === 'text' ? part.text : '[This model cannot be shown the picture]'))
    .join('\n');
}

/** Providers check old calls as well, so one model's slip would have every later request refused. */
function mended(message: ModelMessage, { protocol }: Model): ModelMessage {
  const named = <Part extends ToolCallPart | ToolResultPart>(part: Part): Part => ({
    ...part,
    toolName: plain(part.toolName).slice(0, 64),
    // Kimi's ids are like "functions.read:0", and it needs them back as they were.
    toolCallId: protocol === 'anthropic' ? plain(part.toolCallId) : part.toolCallId,
  });
  if (message.role === 'tool')
    return { ...message, content: message.content.map((part) => (part.type === 'tool-result' ? named(part) : part)) };
  if (message.role !== 'assistant' || typeof message.content === 'string') return message;
  const content = message.content
    // The SDK's note of a reply's id. With it an empty reply would count as one, and be sent to the next provider.
    .filter((part) => part.type !== 'custom' || part.kind !== 'anthropic.message_start')
    .filter((part) => protocol !== 'anthropic' || part.type !== 'text' || part.text.trim())
    .map((part) => {
      if (part.type !== 'tool-call') return part;
      const isObject = typeof part.input === 'object' && part.input !== null && !Array.isArray(part.input);
      return named({ ...part, input: isObject ? part.input : {} });
    });
  return { ...message, content };
}

/** A history, which other models may have written, as this one's provider accepts it. */
export function forModel(history: readonly ModelMessage[], model: Model): ModelMessage[] {
  const messages = history
    .map((message) => mended(model.provider === 'openrouter' ? withSignatures(message, model.name) : message, model))
    .filter(({ content }) => content.length > 0);
  // Chat Completions has no place for a picture in a tool's result, and would be sent its bytes as text.
  if (model.protocol === 'groq' || model.protocol === 'compatible') return messages.map(withoutPictures);
  const last = messages.length - 1;
  return messages.map((message, index) =>
    index === last ? { ...message, providerOptions: CACHE_UP_TO_HERE } : message,
  );
}
