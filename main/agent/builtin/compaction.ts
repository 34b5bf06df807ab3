import type { ModelMessage } from 'ai';
import { clip } from '../../../shared/model/text';
import { failure, RpcError } from '../../../shared/rpc/errors';
import type { Model } from '../models/model';
import { contextWindowOf } from '../models/prices';
import { askAside } from '../models/request';
import type { Turn } from '../runner';
import { CHARS_PER_TOKEN, estimate, type History } from './history';

// Below this no model's window is in question, so its table need not be loaded.
const ALWAYS_FITS = 16_000;
const USUAL_WINDOW = 128_000;
// Longer histories cost more at every step than they give back, and some providers then raise the price.
const MAX_WINDOW = 200_000;
const FULL = 0.8;
const MAX_PART_CHARS = 2000;
const MIN_RECORD_CHARS = 4000;

const SUMMARISE = `You are given the record of a conversation between a user and a coding agent.
Write the notes from which the agent will carry on without it. Keep: each request and constraint of the user, in their words;
what has been done and learned; the files, commands and ids concerned; what failed or was refused; and what is left to do.
Keep what the user said apart from what tools returned.`;

export function isTooLong(error: unknown): boolean {
  return error instanceof RpcError && error.reason === 'too_long';
}

export async function isWorthCompacting(
  { tokens, messages }: History,
  request: string,
  model: Model,
): Promise<boolean> {
  if (tokens < ALWAYS_FITS) return false;
  if (tokens <= FULL * Math.min((await contextWindowOf(model)) ?? USUAL_WINDOW, MAX_WINDOW)) return false;
  // The request is kept whole, so if it is what fills the window, every step would be summarised for nothing.
  const kept = estimate([{ role: 'user', content: request }]);
  return kept < ALWAYS_FITS || estimate(messages) - kept > ALWAYS_FITS;
}

/** The conversation as plain text, with what tools were given and gave cut short. */
export function recordOf(messages: readonly ModelMessage[]): string {
  const lines = messages.flatMap(({ role, content }) =>
    typeof content === 'string'
      ? [`${role}: ${content}`]
      : content.map((part) => {
          if (part.type === 'text') return `${role}: ${part.text}`;
          if (part.type === 'tool-call')
            return clip(`call: ${part.toolName} ${JSON.stringify(part.input)}`, MAX_PART_CHARS);
          return part.type === 'tool-result' ? clip(`result: ${JSON.stringify(part.output)}`, MAX_PART_CHARS) : '';
        }),
  );
  return lines.filter(Boolean).join('\n');
}

/** The start holds the task, and the end the state of the work. */
function shorten(record: string, chars: number): string {
  if (record.length <= chars) return record;
  return `${record.slice(0, chars / 4)}\n[…]\n${record.slice((-chars * 3) / 4)}`.toWellFormed();
}

async function summarise(record: string, chars: number, model: Model, turn: Turn): Promise<string> {
  try {
    return await askAside(model, SUMMARISE, shorten(record, chars), turn);
  } catch (error) {
    if (!isTooLong(error) || chars < MIN_RECORD_CHARS) throw error;
    return summarise(record, chars / 2, model, turn);
  }
}

/** Replaces the history with a summary and the request in hand. Chat keeps showing all of it. */
export async function compact(history: History, request: string, model: Model, turn: Turn): Promise<void> {
  const record = recordOf(history.messages);
  const chars = Math.min(record.length, USUAL_WINDOW * FULL * CHARS_PER_TOKEN);
  const summary = await summarise(record, chars, model, turn);
  if (!summary) throw failure('compaction', 'The conversation is too long, and the model gave no summary of it.');
  const notes = `The conversation grew too long. These are your notes on it so far:\n\n${summary}`;
  history.replace([
    { role: 'user', content: `${notes}\n\nCarry on with the latest request, which was:\n\n${request}` },
  ]);
  turn.emit({ type: 'notice', title: 'The conversation was summarised to fit the model', text: summary });
}
