import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { failure } from '../../../shared/rpc/errors';
import { LastWords } from '../../core/last-words';
import { childOf } from '../../core/signals';
import { lineSplitter } from '../../os/lines';
import { waitFor } from '../../os/run';
import type { Turn } from '../runner';
import { InnerCalls } from './inner-calls';
import { type Installation, START_TIMEOUT_MS, unexpected, type Vendor } from './vendor';

/** A running agent that speaks one JSON object a line. */
export interface Program {
  /** The turn as far as this program goes: its calls are cut off when the program ends. */
  turn: Turn;
  calls: InnerCalls;
  send(message: object): void;
  /** An error from the listener, thrown or rejected, ends the turn. */
  listen(listener: (message: Record<string, unknown>) => void | Promise<void>): void;
  /** Ends the turn with this error. */
  fail(error: unknown): void;
  /** Asks it to drop its work, if it is ended before `talk` is. */
  interrupt?(): void;
}

export interface Launch extends Installation {
  args: string[];
  /** The caller's by default. */
  cwd?: string;
}

// A message can carry a whole file, or an image in base64.
const MAX_LINE_BYTES = 64 * 1024 * 1024;
// Time to save its session, without which the conversation would not resume.
const GRACE_MS = 2000;
const NEWLINE = 10;

function parseLine(vendor: Vendor, line: string): Record<string, unknown> {
  try {
    if (line.startsWith('{')) return JSON.parse(line) as Record<string, unknown>;
  } catch {
    // Reported below, with the line itself.
  }
  throw unexpected(vendor, line);
}

function worded(vendor: Vendor, error: unknown): unknown {
  if (!(error instanceof z.ZodError)) return error;
  const [{ path = [], message = '' } = {}] = error.issues;
  return unexpected(vendor, `${path.join('.')}: ${message}`);
}

/** Runs a program for as long as `talk` lasts. However that ends, none of its processes is left afterwards. */
export async function withProgram<Result>(
  turn: Turn,
  vendor: Vendor,
  launch: Launch,
  talk: (program: Program) => Promise<Result>,
): Promise<Result> {
  turn.signal.throwIfAborted();
  const life = childOf(turn.signal);
  const { signal } = life;
  const ended = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  // Nobody may be left to hear it.
  ended.catch(() => {});
  const silence = setTimeout(() => {
    life.abort(failure('runner_silent', `${vendor.title} did not answer within a minute. ${vendor.advice.update}`));
  }, START_TIMEOUT_MS);
  let listener: Parameters<Program['listen']>[0] | undefined;
  const lastWords = new LastWords();

  async function hear(line: string): Promise<void> {
    clearTimeout(silence);
    if (line && !signal.aborted) await listener?.(parseLine(vendor, line));
  }
  const take = lineSplitter((line) => void hear(line.toString().trim()).catch((error: unknown) => life.abort(error)));
  const read = (chunk: Buffer): void => {
    if (take(chunk) > MAX_LINE_BYTES) life.abort(unexpected(vendor, 'a line of over 64 MiB'));
  };

  const { launcher } = turn.services;
  // An owner of its own, so that the sweep below finds its children and not the conversation's jobs.
  const spec = { cwd: turn.caller().workspace.cwd, ...launch, owner: randomUUID(), openInput: true };
  const child = launcher.start(spec, (stream, chunk) => {
    if (stream === 'stderr') lastWords.add(chunk);
    else if (!signal.aborted) read(chunk);
  });
  void child.exited
    .then((exit) => {
      if (!signal.aborted) read(Buffer.of(NEWLINE));
      return failure('runner_ended', `${vendor.title} ended before it had finished ${lastWords.explain(exit)}`);
    })
    .catch((error: unknown) => error)
    // Its last message may be the end of the turn, which has to be taken in first.
    .then((error) => setImmediate(() => life.abort(error)));

  const inner: Turn = { ...turn, signal, caller: () => ({ ...turn.caller(), signal }) };
  const program: Program = {
    turn: inner,
    calls: new InnerCalls(inner),
    send: (message) => child.write(`${JSON.stringify(message)}\n`),
    fail: (error) => life.abort(error),
    listen: (given) => void (listener = given),
  };
  try {
    return await Promise.race([ended, talk(program)]);
  } catch (error) {
    program.interrupt?.();
    throw worded(vendor, error);
  } finally {
    clearTimeout(silence);
    life.abort(failure('cancelled', 'The turn has ended.'));
    child.endInput();
    await waitFor(child, { timeoutMs: GRACE_MS }).catch(() => {});
    launcher.stopAll(spec.owner);
    await program.calls.close();
  }
}
