import type { JSONValue, LanguageModel } from 'ai';
import { parseModel, type ProviderId, PROVIDERS } from '../../../shared/model/provider';
import { failure } from '../../../shared/rpc/errors';
import { fetchFor, type Turn } from '../runner';
import { signatureReader } from './openrouter';

type Protocol = 'anthropic' | 'openai' | 'google' | 'groq' | 'compatible';

export interface Model {
  provider: ProviderId;
  name: string;
  baseUrl: string;
  protocol: Protocol;
  client: LanguageModel;
  providerOptions: Record<string, Record<string, JSONValue>>;
  fetch: typeof fetch;
  /** In tokens, of a server that would cut a longer request unasked. Known once it has answered. */
  servedWindow?: number;
}

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

const NO_MODEL =
  'No model is set. Choose one under Settings, or run "gangway auth login", ' +
  'or pass --model provider/model (for Ollama, --model local/NAME).';

/** Only the provider in use is ever read from disk. */
const CLIENTS: Record<Protocol, (connection: Connection, name: string, provider: string) => Promise<LanguageModel>> = {
  async anthropic(connection, name) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return createAnthropic(connection)(name);
  },
  async openai(connection, name) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return createOpenAI(connection).responses(name);
  },
  async google(connection, name) {
    const { createGoogle } = await import('@ai-sdk/google');
    return createGoogle(connection)(name);
  },
  async groq(connection, name) {
    const { createGroq } = await import('@ai-sdk/groq');
    return createGroq(connection)(name);
  },
  async compatible(connection, name, provider) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const metadataExtractor = provider === 'openrouter' ? signatureReader(name) : undefined;
    return createOpenAICompatible({ ...connection, name: provider, includeUsage: true, metadataExtractor })(name);
  },
};

function protocolOf(provider: ProviderId, name: string): Protocol {
  if (provider === 'openrouter' || provider === 'local') return 'compatible';
  if (provider !== 'opencode') return provider;
  // Zen serves each family in its maker's own format.
  if (name.startsWith('claude')) return 'anthropic';
  if (name.startsWith('gpt')) return 'openai';
  return name.startsWith('gemini') ? 'google' : 'compatible';
}

function optionsFor(
  protocol: Protocol,
  provider: ProviderId,
  name: string,
  cacheKey: string,
): Model['providerOptions'] {
  // The history is ours, so OpenAI need not keep a copy.
  if (protocol === 'openai') return { openai: { store: false, promptCacheKey: cacheKey } };
  // Other makers' models cache without being asked.
  const asksForCache = provider === 'openrouter' && name.startsWith('anthropic/');
  return asksForCache ? { openrouter: { cache_control: { type: 'ephemeral' } } } : {};
}

/** The model that a turn names, or else the owner's default, with its key and address. */
export async function openModel(turn: Turn): Promise<Model> {
  const { options, services, conversationId } = turn;
  const { settings } = services.events.state;
  const named = options.model ?? settings.model;
  if (!named) throw failure('no_model', NO_MODEL);
  const { provider, name } = parseModel(named);
  const { title, variables, baseUrl: usualUrl } = PROVIDERS[provider];

  const apiKey = options.apiKey ?? (await services.keys.find(provider));
  if (apiKey) services.keys.hide(provider, apiKey);
  else if (provider !== 'local') {
    const advice = `Add one under Settings, run "gangway auth login ${provider}", or set ${variables[0]}.`;
    throw failure('no_key', `There is no key for ${title}. ${advice}`);
  }

  const baseUrl = options.baseUrl ?? settings.baseUrls[provider] ?? usualUrl;
  const protocol = protocolOf(provider, name);
  const fetch = fetchFor(turn);
  const client = await CLIENTS[protocol]({ baseURL: baseUrl, apiKey, fetch }, name, provider);
  const providerOptions = optionsFor(protocol, provider, name, conversationId);
  return { provider, name, baseUrl, protocol, client, providerOptions, fetch };
}
