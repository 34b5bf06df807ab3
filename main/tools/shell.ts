import { z } from 'zod';
import { type Effect, isConfined } from '../../shared/model/effect';
import { refusal } from '../../shared/rpc/errors';
import type { Caller } from '../core/caller';
import { commandEffects } from '../core/command/effects';
import type { Venue } from '../core/sandbox/venue';
import { endOf, LongText } from '../core/text/long-text';
import { runForBytes } from '../os/run';
import type { Job } from '../terminal/job';
import { refuseRunnerLaunch } from './delegate';
import { longText, path, sandbox, systemText, timeoutMs, variableName } from './params';
import { type AnyTool, defineTool, type Services } from './services';

// The log keeps the end of a command's output, where its verdict usually is.
const LOGGED_TAIL = 4000;

export const commandParams = z.object({
  command: systemText(100_000).min(1),
  cwd: path.nullish(),
  env: z.record(variableName, z.union([systemText(100_000), z.number(), z.boolean()]).transform(String)).nullish(),
  sandbox,
});

/** Where a command line would run, and what it would touch. */
export async function planCommand(
  params: z.output<typeof commandParams> & { stdin?: string },
  caller: Caller,
  { sandboxes, events }: Services,
): Promise<{ cwd: string; venue: Venue; effects: Effect[] }> {
  if (events.state.settings.terminalPolicy === 'terminal-only')
    throw refusal(
      'terminal_only',
      'The owner wants every command run where they can watch. Use terminal.open and terminal.send.',
    );
  const { command: text, stdin } = params;
  await refuseRunnerLaunch(text);
  const { workspace } = caller;
  const cwd = await workspace.locate(params.cwd ?? '.');
  const overlay = { ...caller.env, ...params.env };
  const venue = await sandboxes.venueFor(caller, { sandbox: params.sandbox, overlay });
  const effects = venue.mark(await commandEffects({ text, cwd, overlay, env: venue.env, stdin, workspace }));
  return { cwd: cwd.path, venue, effects };
}

export const shellTools: AnyTool[] = [
  defineTool({
    name: 'shell.exec',
    description:
      'Run a command line in bash (PowerShell on Windows) and wait for it. A timeout kills all that it started. ' +
      'Past 4 MiB of a stream, its start and end are kept.',
    params: commandParams.extend({
      timeoutMs: timeoutMs(60_000, 300_000),
      stdin: z
        .string()
        .max(16 * 1024 * 1024)
        .nullish(),
    }),
    result: z.object({
      ok: z.boolean().describe('True whenever the command ran, whatever its exit code.'),
      exitCode: z.int().nullable(),
      signal: z.string().nullable(),
      stdout: longText,
      stderr: longText,
      durationMs: z.number(),
      timedOut: z.boolean(),
      truncated: z.boolean(),
      sandboxed: z.boolean(),
      job: z.string().optional().describe('What it left running in the background goes on as this job.'),
      note: z.string().optional().describe('What the sandbox blocked, and how to ask for it.'),
    }),
    async plan(params, caller, services) {
      const { command, timeoutMs } = params;
      const stdin = params.stdin || undefined;
      const { cwd, venue, effects } = await planCommand({ ...params, stdin }, caller, services);
      return {
        summary: `Run ${command}`,
        effects,
        async run(call) {
          let job: Job | undefined;
          const { launcher, env } = await venue.enter();
          const startedAt = performance.now();
          const spec = { owner: caller.agentId, command, cwd, env, stdin };
          const { exitCode, signal, timedOut, truncated, ...output } = await runForBytes(launcher, spec, {
            timeoutMs,
            signal: caller.signal,
            adopt(child) {
              job = services.jobs.adopt(caller, venue, child, { command, cwd });
              call.outlive(job.ended);
              return (_, chunk) => job?.add(chunk);
            },
          });
          const [stdout, stderr] = [LongText.of(output.stdout), LongText.of(output.stderr)];
          return {
            ok: true,
            exitCode,
            signal,
            stdout,
            stderr,
            durationMs: Math.round(performance.now() - startedAt),
            timedOut,
            truncated,
            sandboxed: isConfined(venue.confinement),
            job: job?.info.id,
            note: await venue.explain({
              failed: exitCode !== 0,
              output: endOf(stdout, LOGGED_TAIL) + endOf(stderr, LOGGED_TAIL),
            }),
          };
        },
        record: ({ stdout, stderr, exitCode, signal, timedOut }) => ({
          output: `${endOf(stdout, LOGGED_TAIL)}${endOf(stderr, LOGGED_TAIL)}\n[${timedOut ? 'timed out' : `exit ${exitCode ?? signal}`}]`,
        }),
      };
    },
  }),
];
