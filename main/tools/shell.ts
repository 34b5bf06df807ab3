import { z } from 'zod';
import { isConfined } from '../../shared/model/effect';
import { commandEffects } from '../core/command/effects';
import { run } from '../os/run';
import { refuseRunnerLaunch } from './delegate';
import { path, sandbox, systemText, timeoutMs, variableName } from './params';
import { type AnyTool, defineTool } from './services';

// The log keeps the end of a command's output, where its verdict usually is.
const LOGGED_TAIL = 4000;

export const shellTools: AnyTool[] = [
  defineTool({
    name: 'shell.exec',
    description:
      'Run a command line in bash (PowerShell on Windows) and wait for it. A timeout kills all that it started. ' +
      'Past 4 MiB of a stream, its start and end are kept.',
    params: z.object({
      command: systemText(100_000).min(1),
      cwd: path.nullish(),
      env: z.record(variableName, z.union([systemText(100_000), z.number(), z.boolean()]).transform(String)).nullish(),
      timeoutMs: timeoutMs(60_000, 300_000),
      stdin: z
        .string()
        .max(16 * 1024 * 1024)
        .nullish(),
      sandbox,
    }),
    result: z.object({
      ok: z.boolean().describe('True whenever the command ran, whatever its exit code.'),
      exitCode: z.int().nullable(),
      signal: z.string().nullable(),
      stdout: z.string(),
      stderr: z.string(),
      durationMs: z.number(),
      timedOut: z.boolean(),
      truncated: z.boolean(),
      sandboxed: z.boolean(),
      note: z.string().optional().describe('What the sandbox blocked, and how to ask for it.'),
    }),
    async plan(params, caller, { sandboxes }) {
      const { command, timeoutMs } = params;
      await refuseRunnerLaunch(command);
      const stdin = params.stdin || undefined;
      const cwd = await caller.workspace.locate(params.cwd ?? '.');
      const overlay = { ...caller.env, ...params.env };
      const venue = await sandboxes.venueFor(caller, { sandbox: params.sandbox, overlay });
      return {
        summary: `Run ${command}`,
        effects: venue.mark(
          await commandEffects({ text: command, cwd, overlay, env: venue.env, stdin, workspace: caller.workspace }),
        ),
        async run() {
          const { launcher, env } = await venue.enter();
          const startedAt = performance.now();
          const spec = { owner: caller.agentId, command, cwd: cwd.path, env, stdin };
          const { exitCode, signal, stdout, stderr, timedOut, truncated } = await run(launcher, spec, {
            timeoutMs,
            signal: caller.signal,
          });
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
            note: await venue.explain({
              failed: exitCode !== 0,
              output: stdout.slice(-LOGGED_TAIL) + stderr.slice(-LOGGED_TAIL),
            }),
          };
        },
        record: ({ stdout, stderr, exitCode, signal, timedOut }) => ({
          output: `${stdout.slice(-LOGGED_TAIL)}${stderr.slice(-LOGGED_TAIL)}\n[${timedOut ? 'timed out' : `exit ${exitCode ?? signal}`}]`,
        }),
      };
    },
  }),
];
