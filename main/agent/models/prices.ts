import type { PriceCalculationResult } from '@pydantic/genai-prices';
import type { LanguageModelUsage } from 'ai';
import type { Usage } from '../../../shared/model/conversation';
import type { Model } from './model';

/** From the table that the library ships. Nothing is fetched. */
async function lookUp({ provider, name }: Model, tokens: Record<string, number>): Promise<PriceCalculationResult> {
  if (provider === 'local') return null;
  const { calcPrice } = await import('@pydantic/genai-prices');
  try {
    return calcPrice(tokens, name, { providerId: provider });
  } catch {
    // It refuses counts that do not add up, which is no reason to lose the answer.
    return null;
  }
}

export async function contextWindowOf(model: Model): Promise<number | undefined> {
  return (await lookUp(model, {}))?.model.context_window;
}

export async function usageOf(model: Model, reported: LanguageModelUsage): Promise<Usage> {
  const { inputTokens = 0, outputTokens: output = 0, inputTokenDetails, outputTokenDetails, raw } = reported;
  const { cacheReadTokens: cacheRead = 0, cacheWriteTokens: cacheWrite = 0 } = inputTokenDetails;
  const tokens = {
    input_tokens: inputTokens,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output,
  };
  // OpenRouter says what it charged.
  const cost = typeof raw?.cost === 'number' ? raw.cost : ((await lookUp(model, tokens))?.total_price ?? null);
  const input = Math.max(0, inputTokens - cacheRead - cacheWrite);
  return { input, output, reasoning: outputTokenDetails.reasoningTokens ?? 0, cacheRead, cacheWrite, cost };
}
