import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { z } from 'zod';
import { oneLine } from '../../../shared/model/text';
import { MAX_PROMPT_CHARS } from '../../../shared/owner/conversations';
import { failure } from '../../../shared/rpc/errors';
import { parseParams } from '../../../shared/rpc/params';
import type { StdinFlags } from './flags';

const jsonMessage = z.object({
  message: z.string().default(''),
  tools: z.array(z.object({ name: z.string(), params: z.unknown().optional() })).optional(),
});

export type Message = z.output<typeof jsonMessage>;

// Lines that follow each other sooner than this were pasted or piped together.
const MERGE_MS = 100;

function asJsonMessage(text: string): object | undefined {
  try {
    const json: unknown = JSON.parse(text.trim());
    return typeof json === 'object' && json !== null && ('message' in json || 'tools' in json) ? json : undefined;
  } catch {
    return undefined;
  }
}

/** Text that arrived together is one JSON message, one on each line, or else plain words. */
export function* parseMessages(text: string, acceptsWords: boolean): Generator<Message> {
  if (!text.trim()) return;
  if (text.includes('\0'))
    throw failure('bad_input', 'Stdin is not UTF-8 text. If it is a UTF-16 file, save it as UTF-8.');
  const whole = asJsonMessage(text);
  if (whole) return yield parseParams(jsonMessage, whole);
  const lines = text.split('\n').filter((line) => line.trim());
  if (acceptsWords && !lines.every(asJsonMessage)) return yield { message: text.replaceAll('\r\n', '\n').trim() };
  for (const line of lines) {
    const json = asJsonMessage(line);
    if (!json) throw failure('bad_input', `This is not JSON such as {"message": "…"}: ${oneLine(line, 100)}`);
    yield parseParams(jsonMessage, json);
  }
}

/** Reads only while a message is wanted, which leaves the keyboard to approvals and a fast writer waiting. */
export async function* readMessages(input: Readable, flags: StdinFlags, signal: AbortSignal): AsyncGenerator<Message> {
  const merges = flags.autoMergeQueuedMessages !== false;
  let pending = '';
  let ended = false;
  input.setEncoding('utf8');

  /** False if nothing came in time. */
  async function readMore(withinMs: number | undefined): Promise<boolean> {
    if (pending.length > MAX_PROMPT_CHARS)
      throw failure('too_large', `A message may have ${MAX_PROMPT_CHARS.toLocaleString('en-US')} characters.`);
    const waiting = new AbortController();
    const timer = withinMs === undefined ? undefined : setTimeout(() => setImmediate(() => waiting.abort()), withinMs);
    const options = { signal: AbortSignal.any([signal, waiting.signal]) };
    try {
      for (;;) {
        const chunk = input.read() as string | null;
        pending += chunk ?? '';
        ended = input.readableEnded;
        if (chunk !== null || ended) return !ended;
        await Promise.race([once(input, 'readable', options), once(input, 'end', options)]);
      }
    } catch (error) {
      if (!options.signal.aborted) throw error;
      return false;
    } finally {
      clearTimeout(timer);
      waiting.abort();
    }
  }

  while (!signal.aborted && (!ended || pending)) {
    while (!ended && !pending.includes('\n')) if (!(await readMore(flags.stdinStreamTimeout))) ended = true;
    if (merges && !ended) while (await readMore(MERGE_MS));
    const end = merges ? (ended ? 0 : pending.lastIndexOf('\n') + 1) : pending.indexOf('\n') + 1;
    const text = pending.slice(0, end || undefined);
    pending = pending.slice(text.length);
    if (!signal.aborted) yield* parseMessages(text, flags.interactive !== false);
  }
}
