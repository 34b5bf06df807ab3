import { statfs } from 'node:fs/promises';
import os from 'node:os';
import { parse } from 'node:path';
import { z } from 'zod';
import { platformLabel } from '../os/platform';
import { COMMAND_SHELL } from '../os/shell';
import { askSystem } from '../os/system-program';
import { none } from './params';
import { type AnyTool, defineTool } from './services';

const MB = 2 ** 20;
// Either name may hold spaces, so the figures between them are what is found.
const DF_ROW = /^(.+?) +\d+ +\d+ +-?\d+ +(?:\d+%|-) +(.+)$/m;

function ipv4Interfaces(): Record<string, { address: string; netmask: string }[]> {
  const named = Object.entries(os.networkInterfaces()).map(([name, entries = []]) => {
    const outward = entries.filter(({ family, internal }) => family === 'IPv4' && !internal);
    return [name, outward.map(({ address, netmask }) => ({ address, netmask }))] as const;
  });
  return Object.fromEntries(named);
}

export const sysTools: AnyTool[] = [
  defineTool({
    name: 'sys.info',
    description: 'This machine: its system, processor, memory and networks.',
    params: none,
    result: z.object({
      hostname: z.string(),
      platform: z.string(),
      arch: z.string(),
      label: z.string(),
      isAndroidTermux: z.boolean(),
      osRelease: z.string(),
      osType: z.string(),
      kernel: z.string(),
      uptimeSeconds: z.number(),
      loadAvg: z.array(z.number()),
      cpuCount: z.int(),
      cpuModel: z.string(),
      cpuSpeedMHz: z.number(),
      totalMemoryMB: z.int(),
      freeMemoryMB: z.int(),
      homeDir: z.string(),
      tmpDir: z.string(),
      workingDir: z.string().describe('Your workspace.'),
      shell: z.string().describe('The shell that runs `shell.exec`.'),
      nodeVersion: z.string(),
      pid: z.int(),
      networkInterfaces: z.record(z.string(), z.array(z.object({ address: z.string(), netmask: z.string() }))),
    }),
    plan: (_, { workspace }) => ({
      summary: 'Look at the system',
      effects: [],
      run() {
        const cpus = os.cpus();
        return {
          hostname: os.hostname(),
          platform: process.platform,
          arch: process.arch,
          label: platformLabel(),
          isAndroidTermux: process.platform === 'android',
          osRelease: os.release(),
          osType: os.type(),
          kernel: os.release(),
          uptimeSeconds: os.uptime(),
          loadAvg: os.loadavg(),
          cpuCount: cpus.length,
          cpuModel: cpus[0]?.model ?? 'unknown',
          cpuSpeedMHz: cpus[0]?.speed ?? 0,
          totalMemoryMB: Math.round(os.totalmem() / MB),
          freeMemoryMB: Math.round(os.freemem() / MB),
          homeDir: os.homedir(),
          tmpDir: os.tmpdir(),
          workingDir: workspace.root,
          shell: COMMAND_SHELL,
          nodeVersion: process.versions.node,
          pid: process.pid,
          networkInterfaces: ipv4Interfaces(),
        };
      },
    }),
  }),

  defineTool({
    name: 'sys.diskUsage',
    description: 'How full the disk that holds the workspace is.',
    params: none,
    result: z.object({
      filesystem: z.string(),
      totalKB: z.int(),
      usedKB: z.int(),
      freeKB: z.int(),
      usedMB: z.int(),
      freeMB: z.int(),
      capacity: z.string().describe('Such as "41%".'),
      mount: z.string(),
    }),
    plan: (_, caller, { launcher }) => ({
      summary: 'Look at disk usage',
      effects: [],
      async run() {
        const { root } = caller.workspace;
        const { bsize, blocks, bfree, bavail } = await statfs(root);
        const table =
          process.platform === 'win32'
            ? ''
            : await askSystem(launcher, { file: 'df', args: ['-Pk', root] }, caller.signal);
        const [, filesystem = parse(root).root, mount = filesystem] = DF_ROW.exec(table) ?? [];
        const [used, free] = [(blocks - bfree) * bsize, bavail * bsize];
        return {
          filesystem,
          totalKB: Math.round((blocks * bsize) / 1024),
          usedKB: Math.round(used / 1024),
          freeKB: Math.round(free / 1024),
          usedMB: Math.round(used / MB),
          freeMB: Math.round(free / MB),
          capacity: `${Math.ceil((100 * used) / (used + free || 1))}%`,
          mount,
        };
      },
    }),
  }),
];
