import { z } from 'zod';
import { isConfined } from '../../shared/model/effect';
import { takesConnections } from '../os/network';
import { type Job, JOB_OUTCOMES, PAGE_BYTES } from '../terminal/job';
import { waitParams } from '../terminal/operations';
import { none } from './params';
import { type AnyTool, defineTool } from './services';
import { commandParams, planCommand } from './shell';

const id = z.string().max(100);
const ending = { exitCode: z.int().optional(), signal: z.string().optional() };
const page = { output: z.string(), nextOffset: z.int() };

function endingOf({ info }: Job): { exitCode?: number; signal?: string } {
  return { exitCode: info.exitCode ?? undefined, signal: info.signal ?? undefined };
}

export const jobTools: AnyTool[] = [
  defineTool({
    name: 'job.start',
    description:
      'Start a long command, such as a server or a build, and return at once. It has no input and no time limit.',
    params: commandParams,
    result: z.object({ id, sandboxed: z.boolean() }),
    async plan(params, caller, services) {
      const { command } = params;
      const { jobs } = services;
      jobs.checkRoom(caller.agentId);
      const { cwd, venue, effects } = await planCommand(params, caller, services);
      return {
        summary: `Start ${command}`,
        effects,
        async run(call) {
          const { launcher, env: given } = await venue.enter();
          // On a pipe Python holds back what it prints until it exits, which a server never does.
          const env = { PYTHONUNBUFFERED: '1', ...given };
          jobs.checkRoom(caller.agentId);
          const child = launcher.start({ owner: caller.agentId, command, cwd, env }, (_, chunk) => job.add(chunk));
          const job: Job = jobs.adopt(caller, venue, child, { command, cwd });
          call.outlive(job.ended);
          return { id: job.info.id, sandboxed: job.info.sandboxed };
        },
      };
    },
  }),
  defineTool({
    name: 'job.wait',
    description:
      'Wait until a job ends, prints a text or has a port open. Gives the output that it has not given before.',
    params: z.object({ id, port: z.int().min(1).max(65_535).nullish(), ...waitParams }),
    result: z.object({
      outcome: z.enum(JOB_OUTCOMES),
      matched: z.string().optional(),
      ...page,
      ...ending,
      skipped: z.int().optional().describe('Bytes before `output` that did not fit. job.output has them.'),
      note: z.string().optional(),
    }),
    plan({ id, match, port, timeoutMs }, caller, { jobs, sandboxes, secretFiles }) {
      const { job, venue } = jobs.get(id, caller.agentId);
      const isListening = async (wanted: number): Promise<boolean> =>
        isConfined(venue.confinement) && process.platform === 'linux'
          ? !!sandboxes.serverAt(caller, wanted)
          : takesConnections(wanted);
      return {
        summary: `Wait for ${job.info.command}`,
        effects: [],
        async run() {
          const awaited = { match: match ?? [], isListening: port ? () => isListening(port) : undefined };
          const settlement = await job.wait({ ...awaited, timeoutMs, signal: caller.signal });
          const { output, nextOffset, skipped } = job.takeNew();
          await secretFiles.learn(caller.workspace);
          const note = await venue.explain({ failed: !!job.info.exitCode, output: output.slice(-4000) });
          return { ...settlement, output, nextOffset, ...endingOf(job), skipped: skipped || undefined, note };
        },
      };
    },
  }),
  defineTool({
    name: 'job.output',
    description: "Read a page of a job's output, both streams together. The last 32 MiB are kept.",
    params: z.object({
      id,
      offset: z.int().min(0).default(0).describe('In bytes.'),
      limit: z
        .int()
        .min(1)
        .max(4 * 1024 * 1024)
        .default(PAGE_BYTES)
        .describe('In bytes.'),
    }),
    result: z.object({ ...page, offset: z.int(), size: z.int(), running: z.boolean(), ...ending }),
    plan({ id, offset, limit }, caller, { jobs, secretFiles }) {
      const { job } = jobs.get(id, caller.agentId);
      return {
        summary: `Read the output of ${job.info.command}`,
        effects: [],
        async run() {
          await secretFiles.learn(caller.workspace);
          return { ...job.page(offset, limit), running: job.running, ...endingOf(job) };
        },
      };
    },
  }),
  defineTool({
    name: 'job.stop',
    description: 'End a job and every process that it started.',
    params: z.object({ id }),
    result: z.object({ ok: z.boolean(), ...ending }),
    plan({ id }, { agentId }, { jobs }) {
      const { job } = jobs.get(id, agentId);
      return {
        summary: `Stop ${job.info.command}`,
        effects: [],
        run: () => job.stop().then(() => ({ ok: true, ...endingOf(job) })),
      };
    },
  }),
  defineTool({
    name: 'job.list',
    description: 'List your jobs, running and ended.',
    params: none,
    result: z.object({
      jobs: z.array(
        z.object({ id, command: z.string(), cwd: z.string(), running: z.boolean(), startedAt: z.number(), ...ending }),
      ),
    }),
    plan: (_, { agentId }, { jobs }) => ({
      summary: 'List jobs',
      effects: [],
      run: () => ({
        jobs: jobs.of(agentId).map((job) => {
          const { id, command, cwd, startedAt } = job.info;
          return { id, command, cwd, running: job.running, startedAt, ...endingOf(job) };
        }),
      }),
    }),
  }),
];
