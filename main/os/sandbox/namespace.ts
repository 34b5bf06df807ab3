// What the host can see of a Linux sandbox through /proc. `init` is the host's id for the sandbox's first process.
import { readdirSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { readProc, readStat } from '../process-tree';

// bubblewrap is 1 in the sandbox, and starts the helper.
const HELPER_PID = 2;
// Looking at more would hold up the host, and so many are never all asleep.
const MAX_THREADS = 100;
const LISTENING = '0A';

function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    // The process has just ended, or belongs to someone else.
    return undefined;
  }
}

function pidsIn(proc: string): string[] {
  return (orNothing(() => readdirSync(proc)) ?? []).filter((name) => /^\d+$/.test(name));
}

export function listeningPorts(init: number): number[] {
  const rows = ['tcp', 'tcp6'].flatMap((table) => readProc(init, `net/${table}`).split('\n'));
  const ports = rows.flatMap((row) => {
    const [, local = '', , state] = row.trim().split(/\s+/);
    return state === LISTENING ? [Number.parseInt(local.slice(-4), 16)] : [];
  });
  return [...new Set(ports)].toSorted((a, b) => a - b);
}

/** The folder below /proc of each process that commands have started there. */
function commandProcesses(init: number): string[] {
  const proc = `${init}/root/proc`;
  return pidsIn(`/proc/${proc}`).flatMap((pid) => (Number(pid) > HELPER_PID ? [`${proc}/${pid}`] : []));
}

/** A fork that waits for its command reads its shell's socket. A command has closed that, and none can be opened by name. */
function waitsForCommand(folder: string, ppid: number): boolean {
  const inputOf = (process: string): string | undefined => orNothing(() => readlinkSync(`/proc/${process}/fd/0`));
  const input = inputOf(folder);
  return ppid > HELPER_PID && !!input?.startsWith('socket:') && input === inputOf(`${dirname(folder)}/${ppid}`);
}

/** Whether any is not the helper's own, as one is whose parent has ended. One that has vanished may have forked first. */
export function hasStrays(init: number): boolean {
  return commandProcesses(init).some((folder) => {
    const ppid = readStat(folder)?.ppid ?? 0;
    return ppid !== HELPER_PID && !waitsForCommand(folder, ppid);
  });
}

/** How often and how long each thread of a command has run, if all are asleep. */
export function stillness(init: number): string | undefined {
  const counts: string[] = [];
  for (const folder of commandProcesses(init)) {
    const threads = pidsIn(`/proc/${folder}/task`);
    if (threads.length === 0 || counts.length + threads.length > MAX_THREADS) return undefined;
    for (const thread of threads) {
      const status = readProc(folder, `task/${thread}/status`);
      const switches = status.match(/^\w+_ctxt_switches:.*$/gm);
      if (!switches || !/^State:\t[STZ]/m.test(status)) return undefined;
      counts.push(`${thread} ${switches.join()} ${readProc(folder, `task/${thread}/schedstat`)}`);
    }
  }
  return counts.join() || undefined;
}

export function innerPids(init: number): Map<number, number> {
  const namespaceOf = (pid: number | string): string | undefined =>
    orNothing(() => readlinkSync(`/proc/${pid}/ns/pid`));
  const namespace = namespaceOf(init);
  const pids = new Map<number, number>();
  for (const pid of namespace ? pidsIn('/proc') : []) {
    if (namespaceOf(pid) !== namespace) continue;
    const inner = /^NSpid:.*\s(\d+)$/m.exec(readProc(pid, 'status'));
    if (inner) pids.set(Number(pid), Number(inner[1]));
  }
  return pids;
}
