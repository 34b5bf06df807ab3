// What an agent can do with a terminal. The host's tools and the library's both come from this table.
import { z } from 'zod';
import { ACCESS_LEVELS, PHASES } from '../../shared/model/terminal';
import { terminalSize } from '../../shared/model/terminal-settings';
import { KEY_NAMES } from './keys';
import { type Delivery, OUTCOMES, type WaitOptions } from './results';
import type { TerminalSession } from './session';

const MAX_WAIT_MS = 300_000;
// A key is answered at once or not at all, as when an arrow meets the edge.
const KEY_WAIT_MS = 2000;

const id = z.string().max(100);

export const waitParams = {
  match: z
    .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(z.string().min(1).max(1000)).max(50))
    .nullish()
    .describe('Literal texts, any of which ends the wait when it shows in new output.'),
  timeoutMs: z
    .number()
    .min(0)
    .default(30_000)
    .transform((ms) => Math.min(ms, MAX_WAIT_MS)),
};

const where = { phase: z.enum(PHASES), cwd: z.string() };
const waitResult = z.object({
  outcome: z.enum(OUTCOMES),
  screen: z.string(),
  exitCode: z.int().optional(),
  matched: z.string().optional(),
  ...where,
  note: z.string().optional(),
});

const ADVICE: Partial<Record<z.output<typeof waitResult>['outcome'], string>> = {
  queued: 'The owner has the keyboard. Your input will be typed when they stop, so do not send it again: wait.',
  human_required: 'It wants a password, which only the owner can type. They have been asked. Wait, or press ctrl-c.',
};

async function settle(
  session: TerminalSession,
  delivery: Delivery,
  options: WaitOptions,
): Promise<z.output<typeof waitResult>> {
  const { view, ...result } = await (delivery === 'written' ? session.wait(options) : session.report(delivery));
  const untyped = delivery === 'human_required' ? 'Nothing was typed.' : undefined;
  const note = [result.note, untyped, ADVICE[result.outcome]].filter(Boolean).join(' ') || undefined;
  return { ...result, screen: view.text, phase: view.phase, cwd: view.cwd, note };
}

/** The answer to input that is not even tried, because the terminal wants a password. */
export function declined(session: TerminalSession): Promise<unknown> {
  return settle(session, 'human_required', {});
}

export interface Operation<
  Params extends z.ZodType<{ id: string }> = z.ZodType<{ id: string }>,
  Result extends z.ZodType = z.ZodType,
> {
  description: string;
  params: Params;
  result: Result;
  need: 'read' | 'type';
  run(session: TerminalSession, params: z.output<Params>, signal?: AbortSignal): Promise<z.output<Result>>;
}

function operation<Params extends z.ZodType<{ id: string }>, Result extends z.ZodType>(
  definition: Operation<Params, Result>,
): Operation<Params, Result> {
  return definition;
}

export const OPERATIONS = {
  send: operation({
    description:
      'Type into a terminal, then wait for the prompt (with the exit code), a match, the program to want input (idle), its exit or the timeout.',
    params: z.object({
      id,
      text: z.string().max(1_000_000),
      enter: z.boolean().nullish().describe('True by default.'),
      ...waitParams,
    }),
    result: waitResult,
    need: 'type',
    run: async (session, { text, enter, match, timeoutMs }, signal) =>
      settle(session, await session.write(text, { enter: enter ?? true, signal }), {
        match: match ?? [],
        timeoutMs,
        signal,
      }),
  }),
  key: operation({
    description: `Press a key in a terminal: ${KEY_NAMES}.`,
    params: z.object({ id, key: z.string().max(40) }),
    result: waitResult,
    need: 'type',
    run: async (session, { key }, signal) =>
      settle(session, await session.press(key, signal), { timeoutMs: KEY_WAIT_MS, signal }),
  }),
  wait: operation({
    description: 'Wait on a terminal without typing. A command that is only quiet has not finished.',
    params: z.object({ id, ...waitParams }),
    result: waitResult,
    need: 'read',
    run: (session, { match, timeoutMs }, signal) =>
      settle(session, 'written', { match: match ?? [], timeoutMs, signal }),
  }),
  snapshot: operation({
    description: "Read a terminal's screen as plain text.",
    params: z.object({
      id,
      scrollback: z.int().min(0).nullish().describe('Rows to add from above the screen.'),
      delta: z.boolean().nullish().describe('Give only the lines that changed since your last result.'),
    }),
    result: z.object({
      screen: z.string().optional(),
      changes: z.array(z.object({ row: z.int(), text: z.string() })).optional(),
      cursor: z.object({ row: z.int(), col: z.int() }),
      ...terminalSize.shape,
      ...where,
    }),
    need: 'read',
    async run(session, { scrollback, delta }) {
      const { text, changes, ...view } = await session.snapshot({ scrollback: scrollback ?? 0 });
      return { ...(delta ? { changes } : { screen: text }), ...view };
    },
  }),
  resize: operation({
    description: 'Resize a terminal.',
    params: terminalSize.extend({ id }),
    result: terminalSize.extend({ ok: z.boolean() }),
    need: 'type',
    async run(session, { cols, rows }) {
      session.resize({ cols, rows });
      return { ok: true, cols, rows };
    },
  }),
  close: operation({
    description: 'Close a terminal, and end every process that it started.',
    params: z.object({ id }),
    result: z.object({ ok: z.boolean() }),
    need: 'type',
    async run(session) {
      await session.close();
      return { ok: true };
    },
  }),
};

export const OPEN = {
  description:
    'Open a real terminal that the owner can watch and type in: a shell, or one program. It stays until you close it.',
  params: z.object({
    name: z.string().min(1).max(100).nullish(),
    command: z
      .string()
      .min(1)
      .max(100_000)
      .regex(/^[^\0]*$/, 'must not contain a NUL character')
      .nullish()
      .describe('A shell by default.'),
    cols: terminalSize.shape.cols.default(120),
    rows: terminalSize.shape.rows.default(30),
  }),
  result: z.object({ id, screen: z.string(), exitCode: z.int().optional(), ...where }),
  async describe(session: TerminalSession) {
    const { text, phase, cwd } = await session.snapshot();
    return {
      id: session.id,
      screen: text,
      exitCode: (phase === 'exited' ? session.console.exitCode : null) ?? undefined,
      phase,
      cwd,
    };
  },
};

const listed = z
  .object({ name: z.string(), ...where, ...terminalSize.shape, keyboard: z.enum(['agent', 'owner']) })
  .partial()
  .extend({ id, access: z.enum(ACCESS_LEVELS) });

export const LIST = {
  description: 'List your terminals, and those that the owner has shared with you.',
  params: z.object({}),
  result: z.object({ terminals: z.array(listed) }),
  /** Of a sealed terminal it tells only that. */
  describe({
    state: { id, access, name, phase, cwd, cols, rows, keyboard },
  }: TerminalSession): z.output<typeof listed> {
    if (access === 'sealed') return { id, access };
    return { id, name, access, phase, cwd, cols, rows, keyboard: keyboard === 'agent' ? keyboard : 'owner' };
  },
};
