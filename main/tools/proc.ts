import { constants } from 'node:os';
import { z } from 'zod';
import { messageOf } from '../../shared/rpc/errors';
import type { Caller } from '../core/caller';
import { type ListedProcess, parseProcessList, processListProgram } from '../os/process-list';
import { askSystem } from '../os/system-program';
import { none } from './params';
import { type AnyTool, defineTool, type Services } from './services';

// Zero and below would mean whole groups of processes.
const pid = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

const signalName = z
  .union([z.string(), z.int()])
  .transform((given) => {
    if (given === 0) return '0';
    const wanted = String(given).toUpperCase();
    const known = Object.entries(constants.signals);
    return known.find(([name, number]) => number === given || name === wanted || name === `SIG${wanted}`)?.[0] ?? '';
  })
  .refine((name) => name !== '', 'must be a signal, such as SIGTERM');

const ORDERS = {
  pid: (a, b) => a.pid - b.pid,
  cpu: (a, b) => b.cpu - a.cpu,
  mem: (a, b) => b.mem - a.mem,
  user: (a, b) => a.user.localeCompare(b.user),
  command: (a, b) => a.command.localeCompare(b.command),
} satisfies Record<string, (a: ListedProcess, b: ListedProcess) => number>;

async function listProcesses(caller: Caller, services: Services): Promise<ListedProcess[]> {
  return parseProcessList(await askSystem(services.launcher, processListProgram(), caller.signal));
}

export const procTools: AnyTool[] = [
  defineTool({
    name: 'proc.list',
    description: "This machine's processes, without their arguments.",
    params: z.object({
      limit: z.int().min(1).default(100),
      sortBy: z.enum(Object.keys(ORDERS) as (keyof typeof ORDERS)[]).default('pid'),
    }),
    result: z.object({
      processes: z.array(
        z.object({
          pid: z.int(),
          ppid: z.int(),
          user: z.string(),
          cpu: z.number(),
          mem: z.number(),
          command: z.string(),
        }),
      ),
      count: z.int(),
      truncated: z.boolean(),
    }),
    plan: ({ limit, sortBy }, caller, services) => ({
      summary: 'List processes',
      effects: [],
      async run() {
        const all = await listProcesses(caller, services);
        const processes = all.sort(ORDERS[sortBy]).slice(0, limit);
        return { processes, count: processes.length, truncated: all.length > limit };
      },
    }),
  }),

  defineTool({
    name: 'proc.kill',
    description: 'Send a signal to a process. One that you did not start needs the owner’s approval.',
    params: z.object({ pid, signal: signalName.default('SIGTERM') }),
    result: z.object({ pid: z.int(), signal: z.string(), killed: z.boolean(), error: z.string().optional() }),
    async plan({ pid, signal }, caller, services) {
      const program = (await listProcesses(caller, services)).find((entry) => entry.pid === pid)?.command;
      // With no such process there is nothing to ask about, and nothing is sent.
      const own = program === undefined || services.launcher.startedBy(caller.agentId, pid);
      return {
        summary: `Send ${signal} to ${program ?? 'process'} ${pid}`,
        effects: [{ kind: 'signal', pid, signal, program: program ?? '', own }],
        run() {
          if (program === undefined) return { pid, signal, killed: false, error: 'No such process.' };
          try {
            return { pid, signal, killed: process.kill(pid, signal === '0' ? 0 : signal) };
          } catch (error) {
            return { pid, signal, killed: false, error: messageOf(error) };
          }
        },
      };
    },
  }),

  defineTool({
    name: 'proc.tree',
    description: 'The descendants of a process, as a flat list.',
    params: z.object({ pid, maxDepth: z.int().min(0).max(100).default(3) }),
    result: z.object({ root: z.int(), children: z.array(z.object({ pid: z.int(), ppid: z.int() })) }),
    plan: ({ pid: root, maxDepth }, caller, services) => ({
      summary: `List the descendants of process ${root}`,
      effects: [],
      async run() {
        const all = await listProcesses(caller, services);
        const below = (parent: number, depth: number): { pid: number; ppid: number }[] =>
          depth === maxDepth
            ? []
            : all.flatMap(({ pid, ppid }) => (ppid === parent ? [{ pid, ppid }, ...below(pid, depth + 1)] : []));
        return { root, children: below(root, 0) };
      },
    }),
  }),

  defineTool({
    name: 'proc.me',
    description: "Gangway's own process.",
    params: none,
    result: z.object({
      pid: z.int(),
      ppid: z.int(),
      platform: z.string(),
      arch: z.string(),
      nodeVersion: z.string(),
      cwd: z.string().describe('Your workspace.'),
      memoryMB: z.int(),
      uptimeSeconds: z.int(),
    }),
    plan: (_, { workspace }) => ({
      summary: "Look at Gangway's process",
      effects: [],
      run: () => ({
        pid: process.pid,
        ppid: process.ppid,
        platform: process.platform,
        arch: process.arch,
        nodeVersion: process.versions.node,
        cwd: workspace.root,
        memoryMB: Math.round(process.memoryUsage.rss() / 2 ** 20),
        uptimeSeconds: Math.round(process.uptime()),
      }),
    }),
  }),
];
