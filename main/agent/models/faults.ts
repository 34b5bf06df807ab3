import { APICallError, StreamProviderError } from 'ai';
import { PROVIDERS } from '../../../shared/model/provider';
import { oneLine } from '../../../shared/model/text';
import type { Model } from './model';

export interface Fault {
  /** `passing` is worth another try, `too_long` a shorter history, and `bad_picture` one without pictures. */
  reason: 'passing' | 'too_long' | 'bad_picture' | 'provider_error';
  message: string;
  /** How long the provider asked to be left alone. */
  waitMs?: number;
}

type Answer = Pick<APICallError, 'statusCode' | 'responseBody' | 'responseHeaders' | 'isRetryable' | 'data'>;

const TOO_LONG =
  /prompt is too long|context.(length|window|size|limit)|exceeds the maximum number of tokens|reduce the length of the messages|request_too_large/i;
// These come with status 429, but no wait cures them.
const OUT_OF_CREDIT = /insufficient_quota/;

/** An error inside a stream is whatever object the provider sent. */
function wordsOf(error: unknown): string {
  const { message, error: inner } = Object(error) as { message?: unknown; error?: unknown };
  if (typeof message === 'string') return message;
  return inner ? wordsOf(inner) : typeof error === 'string' ? error : JSON.stringify(error);
}

function askedWait(headers: Record<string, string> = {}): number | undefined {
  const after = headers['retry-after'] ?? '';
  const forms = [parseFloat(headers['retry-after-ms'] ?? ''), parseFloat(after) * 1000, Date.parse(after) - Date.now()];
  return forms.find((ms) => ms >= 0);
}

function refusedConnection(error: unknown): boolean {
  return (
    error instanceof Error && (('code' in error && error.code === 'ECONNREFUSED') || refusedConnection(error.cause))
  );
}

/** What the provider answered, unless its reply just broke off. A lasting refusal may also come inside a stream. */
function answerIn(error: unknown): Answer | undefined {
  if (APICallError.isInstance(error)) return error.statusCode === 200 ? undefined : error;
  if (!StreamProviderError.isInstance(error) || !error.statusCode || error.isRetryable) return undefined;
  const { statusCode, data } = error;
  return { statusCode, data, responseBody: JSON.stringify(data), isRetryable: false };
}

/** What went wrong with a request, in words for the owner. */
export function faultOf(error: unknown, { provider, name, baseUrl }: Model): Fault {
  const { title } = PROVIDERS[provider];
  const words = oneLine(wordsOf(error), 500);
  if (refusedConnection(error)) {
    const advice = 'Start the server, or correct its address with --base-url or under Settings.';
    return { reason: 'provider_error', message: `Nothing answers at ${baseUrl}. ${advice}` };
  }
  const answer = answerIn(error);
  if (!answer) {
    return { reason: TOO_LONG.test(words) ? 'too_long' : 'passing', message: `${title}'s reply broke off: ${words}` };
  }
  const { statusCode, responseBody = '', responseHeaders, isRetryable, data } = answer;
  // Of an error that is not in the shape it expects, as local servers' often are, the SDK keeps only the status.
  // OpenRouter has the same words for every error of the provider behind it, whose own are further in.
  const isVague = data === undefined || words === 'Provider returned error';
  const said = isVague && responseBody.trim() ? oneLine(responseBody.trim(), 500) : words;
  let message = statusCode ? `${title} answered ${statusCode}: ${said}` : `${title} cannot be reached: ${words}`;
  if (statusCode === 401 || statusCode === 404) message = message.replace(/(?<![.!?])$/, '.');
  if (statusCode === 401) message += ` Replace the key under Settings, or with "gangway auth login ${provider}".`;
  if (statusCode === 404)
    message += ` Check that ${baseUrl} is the whole address, which often ends in /v1, and has a model named ${name}.`;
  if (statusCode !== 429 && TOO_LONG.test(words + responseBody)) return { reason: 'too_long', message };
  if (statusCode === 400 && /\bimages?\b/i.test(responseBody)) return { reason: 'bad_picture', message };
  const passing = isRetryable && !OUT_OF_CREDIT.test(responseBody);
  return { reason: passing ? 'passing' : 'provider_error', message, waitMs: askedWait(responseHeaders) };
}
