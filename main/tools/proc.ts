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

/**
 * The caller's sandboxed processes go by the ids that its commands see, so that `$!` can be passed on as it is.
 * Another process that has one of those numbers is left out. `systemPid` is the id to signal.
 */
async function listProcesses(caller: Caller, services: Services): Promise<(ListedProcess & { systemPid: number })[]> {
  const all = parseProcessList(await askSystem(services.launcher, processListProgram(), caller.signal));
  const inner = services.sandboxes.pidsOf(caller);
  const taken = new Set(inner.values());
  const seen = (pid: number): number | undefined => inner.get(pid) ?? (taken.has(pid) ? undefined : pid);
  return all.flatMap((entry) => {
    const pid = seen(entry.pid);
    return pid === undefined ? [] : [{ ...entry, pid, ppid: seen(entry.ppid) ?? 0, systemPid: entry.pid }];
  });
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
        const processes = all
          .sort(ORDERS[sortBy])
          .slice(0, limit)
          .map(({ pid, ppid, user, cpu, mem, command }) => ({ pid, ppid, user, cpu, mem, command }));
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
      const found = (await listProcesses(caller, services)).find((entry) => entry.pid === pid);
      const { command: program, systemPid = pid } = found ?? {};
      // With no such process there is nothing to ask about, and nothing is sent.
      const own =
        program === undefined ||
        services.sandboxes.startedBy(caller, systemPid) ||
        services.launcher.startedBy(caller.agentId, systemPid);
      return {
        summary: `Send ${signal} to ${program ?? 'process'} ${pid}`,
        effects: [{ kind: 'signal', pid, signal, program: program ?? '', own }],
        run() {
          if (program === undefined) return { pid, signal, killed: false, error: 'No such process.' };
          try {
            return { pid, signal, killed: process.kill(systemPid, signal === '0' ? 0 : signal) };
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
