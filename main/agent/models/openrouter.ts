// Gemini refuses a call that comes back without its signature. OpenRouter carries those in `reasoning_details`,
// which is no part of Chat Completions, so the SDK would drop them.
import type { MetadataExtractor } from '@ai-sdk/openai-compatible';
import type { JSONValue, ModelMessage } from 'ai';

type Detail = Record<string, JSONValue>;

interface Chunk {
  choices?: { delta?: { reasoning_details?: Detail[] | null } }[];
}

/** Gives a reply's signatures as its provider metadata, which is then kept with its message. */
export function signatureReader(model: string): MetadataExtractor {
  return {
    extractMetadata: async () => undefined,
    createStreamExtractor() {
      const details: Detail[] = [];
      return {
        processChunk(chunk) {
          const found = (chunk as Chunk).choices?.[0]?.delta?.reasoning_details ?? [];
          details.push(...found.filter(({ type }) => type === 'reasoning.encrypted'));
        },
        buildMetadata: () => (details.length > 0 ? { signatures: { model, details } } : undefined),
      };
    },
  };
}

/** They mean something only to the model that gave them. */
export function withSignatures(message: ModelMessage, model: string): ModelMessage {
  const kept = message.providerOptions?.signatures;
  if (kept?.model !== model) return message;
  return { ...message, providerOptions: { openaiCompatible: { reasoning_details: kept.details } } };
}
