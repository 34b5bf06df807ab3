import { z } from 'zod';
import { inspects } from '../core/workspace';
import { run } from '../os/run';
import { path, systemText, timeoutMs, variableName } from './params';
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
    }),
    async plan(params, caller, { launcher, environments }) {
      const { command, timeoutMs } = params;
      const stdin = params.stdin || undefined;
      const cwd = await caller.workspace.locate(params.cwd ?? '.');
      const overlay = { ...caller.env, ...params.env };
      const env = await environments.forAgent(overlay);
      return {
        summary: `Run ${command}`,
        effects: [
          inspects(cwd),
          { kind: 'command', text: command, cwd: cwd.path, parts: null, readOnly: false, env: overlay, stdin },
        ],
        async run() {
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
          };
        },
        record: ({ stdout, stderr, exitCode, signal, timedOut }) => ({
          output: `${stdout.slice(-LOGGED_TAIL)}${stderr.slice(-LOGGED_TAIL)}\n[${timedOut ? 'timed out' : `exit ${exitCode ?? signal}`}]`,
        }),
      };
    },
  }),
];
