import { setTimeout as pause } from 'node:timers/promises';
import { z } from 'zod';
import type { CommandEffect, Effect } from '../../shared/model/effect';
import { refusal } from '../../shared/rpc/errors';
import type { Caller } from '../core/caller';
import { commandEffects } from '../core/command/effects';
import type { Call, Plan } from '../core/tool';
import { keySequence } from '../terminal/keys';
import { declined, LIST, OPEN, type Operation, OPERATIONS } from '../terminal/operations';
import type { TerminalSession } from '../terminal/session';
import type { Terminal } from '../terminal/terminals';
import { sandbox } from './params';
import { type AnyTool, defineTool, type Services } from './services';

const LOGGED_SCREEN = 4000;
// Nothing announces the end of a shell's background job.
const JOBS_POLL_MS = 500;

interface Seen {
  screen?: string;
  outcome?: string;
  exitCode?: number;
  note?: string;
}

function logged({ screen = '', outcome, exitCode }: Seen): { output: string } {
  return {
    output: `${screen.slice(-LOGGED_SCREEN)}\n[${exitCode === undefined ? (outcome ?? 'opened') : `exit ${exitCode}`}]`,
  };
}

/** Until the terminal is back at its prompt with no background jobs, what changes is credited to this call. */
async function creditUntilPrompt(call: Call, session: TerminalSession): Promise<void> {
  const { agentTypedAt } = session;
  const isSuperseded = (): boolean => session.phase === 'exited' || session.agentTypedAt !== agentTypedAt;
  const isOver = (): boolean => isSuperseded() || (session.phase === 'prompt' && session.state.queue.length === 0);
  const hasJobs = async (): Promise<boolean> =>
    (await session.console.child.probe('company'))?.alone === false && !isSuperseded();
  const follow = async (): Promise<void> => {
    if (!isOver()) await session.until(isOver);
    const superseded = new AbortController();
    void session.until(isSuperseded).then(() => superseded.abort());
    while (await hasJobs()) await pause(JOBS_POLL_MS, undefined, { signal: superseded.signal }).catch(() => {});
  };
  if (!isOver() || (await hasJobs())) call.outlive(follow());
}

/** What a program will make of typed keys cannot be known, so they are never taken for read-only. */
async function typingEffects(
  text: string,
  { session, venue }: Terminal,
  caller: Caller,
  { sandboxes }: Services,
): Promise<Effect[]> {
  const { workspace } = caller;
  const cwd = workspace.placeOf(workspace.root);
  const confinement = venue?.confinement ?? (await sandboxes.venueFor(caller, { sandbox: false })).confinement;
  const terminal = { id: session.id, name: session.name };
  const typed: Partial<CommandEffect> = {
    parts: null,
    readOnly: false,
    cwd: session.console.cwd,
    confinement,
    terminal,
  };
  const effects = await commandEffects({ text, cwd, overlay: {}, env: {}, workspace, unanalysed: true });
  return effects.map((effect) => (effect.kind === 'command' ? { ...effect, ...typed } : effect));
}

/** A tool that works on one terminal. `typed` gives the keys that it types, if those need leave. */
function toolFor<Params extends z.ZodType<{ id: string }>>(
  verb: string,
  operation: Operation<Params>,
  describe: (params: z.output<Params>, terminal: Terminal, services: Services) => { summary: string; typed?: string },
): AnyTool {
  const { description, params: schema, result, need } = operation;
  return defineTool({
    name: `terminal.${verb}`,
    description,
    params: schema,
    result,
    async plan(params, caller, services): Promise<Plan<unknown>> {
      const { terminals, secretFiles } = services;
      const terminal = terminals.find(caller, params.id);
      const { session, venue } = terminal;
      session.check(need);
      if (terminal.openedBy === 'owner' && (verb === 'close' || verb === 'resize'))
        throw refusal('terminal_not_yours', `The owner opened this terminal, so only they can ${verb} it.`);
      // It will not be typed, and what an agent offers at a password prompt may well be a password.
      if (verb === 'send' && session.phase === 'password') {
        const run = (): Promise<unknown> => declined(session);
        return {
          summary: `Type in ${session.name}, which wants a password`,
          effects: [],
          loggedParams: { id: params.id },
          run,
        };
      }
      const { summary, typed } = describe(params, terminal, services);
      return {
        summary,
        effects: typed === undefined ? [] : await typingEffects(typed, terminal, caller, services),
        async run(call) {
          if (typed !== undefined && session.phase !== 'exited') await venue?.enter();
          try {
            const seen = (await operation.run(session, params, caller.signal)) as Seen;
            if (verb === 'close') await terminals.close(params.id);
            if (typed === undefined) await secretFiles.learn(caller.workspace);
            if (!seen.outcome) return seen;
            const blocked = await venue?.explain({ failed: !!seen.exitCode, output: seen.screen ?? '' });
            return blocked ? { ...seen, note: [seen.note, blocked].filter(Boolean).join(' ') } : seen;
          } finally {
            if (typed !== undefined) await creditUntilPrompt(call, session);
          }
        },
        record: typed === undefined ? undefined : (seen) => logged(seen as Seen),
      };
    },
  });
}

export const terminalTools: AnyTool[] = [
  defineTool({
    name: 'terminal.open',
    description: OPEN.description,
    params: OPEN.params.extend({ sandbox }),
    result: OPEN.result.extend({ sandboxed: z.boolean() }),
    async plan(params, caller, { sandboxes, terminals }) {
      const { workspace, env: overlay } = caller;
      const venue = await sandboxes.venueFor(caller, { sandbox: params.sandbox });
      const text = params.command ?? '$SHELL';
      // On a terminal even `git log` starts other programs, such as a pager.
      const request = { text, cwd: await workspace.locate('.'), overlay, env: venue.env, workspace, unanalysed: true };
      return {
        summary: params.command ? `Run ${params.command} in a terminal` : 'Open a terminal',
        effects: venue.mark(await commandEffects(request)),
        async run(call) {
          const terminal = await terminals.openForAgent(caller, venue, params);
          await creditUntilPrompt(call, terminal.session);
          return { ...(await OPEN.describe(terminal.session)), sandboxed: terminals.infoOf(terminal).sandboxed };
        },
        record: logged,
      };
    },
  }),
  toolFor('send', OPERATIONS.send, ({ text }, { session }, { secrets }) => ({
    summary: `Type in ${session.name}: ${secrets.clip(text, 500)}`,
    typed: text,
  })),
  toolFor('key', OPERATIONS.key, ({ key }, { session, openedBy }) => ({
    summary: `Press ${key} in ${session.name}`,
    // An agent may always interrupt what it started itself.
    typed: keySequence(key) === '\x03' && openedBy === 'agent' ? undefined : `[${key}]`,
  })),
  toolFor('wait', OPERATIONS.wait, (_, { session }) => ({ summary: `Wait on ${session.name}` })),
  toolFor('snapshot', OPERATIONS.snapshot, (_, { session }) => ({ summary: `Read the screen of ${session.name}` })),
  toolFor('resize', OPERATIONS.resize, (_, { session }) => ({ summary: `Resize ${session.name}` })),
  toolFor('close', OPERATIONS.close, (_, { session }) => ({ summary: `Close ${session.name}` })),
  defineTool({
    name: 'terminal.list',
    description: LIST.description,
    params: LIST.params,
    result: LIST.result,
    plan: (_, { agentId }, { terminals }) => ({
      summary: 'List terminals',
      effects: [],
      run: () => ({ terminals: terminals.visibleTo(agentId).map(({ session }) => LIST.describe(session)) }),
    }),
  }),
];
