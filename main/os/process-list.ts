import { shellArguments } from './shell';
import type { Program } from './system-program';

export interface ListedProcess {
  pid: number;
  ppid: number;
  user: string;
  /** Percentages. */
  cpu: number;
  mem: number;
  /** The program alone. Arguments often hold passwords. */
  command: string;
}

// Windows has no cheap figure for a process's user or share of the processor.
const WINDOWS_LIST =
  '$all=(Get-CimInstance Win32_ComputerSystem).TotalPhysicalMemory;Get-CimInstance Win32_Process|' +
  '%{"$($_.ProcessId) $($_.ParentProcessId) - 0 $([math]::Round(100*$_.WorkingSetSize/$all,1)) $($_.Name)"}';

/** Prints what `parseProcessList` reads. */
export function processListProgram(): Program {
  if (process.platform === 'win32') return { file: 'powershell.exe', args: shellArguments(WINDOWS_LIST) };
  // procps cuts a user's name to eight characters unless it is given a width, and the BSDs take none.
  const user = process.platform === 'linux' ? 'user:32=' : 'user=';
  const columns = ['pid=', 'ppid=', user, 'pcpu=', 'pmem=', 'comm='];
  return { file: 'ps', args: ['-A', ...columns.flatMap((column) => ['-o', column])] };
}

export function parseProcessList(text: string): ListedProcess[] {
  return [...text.matchAll(/^ *(\d+) +(\d+) +(\S+) +([\d.]+) +([\d.]+) +(.*)$/gm)].map(
    ([, pid, ppid, user = '', cpu, mem, command = '']) => ({
      pid: Number(pid),
      ppid: Number(ppid),
      user,
      cpu: Number(cpu),
      mem: Number(mem),
      command,
    }),
  );
}
