import { existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { MARK_VARIABLE, readProc, readStat } from '../process-tree';

// Past these it is no quicker to try each new id than to list them all, or the ids may have gone full circle.
const MAX_NEW_IDS = 1000;
const MAX_GAP_MS = 10_000;
const MAX_ROUNDS = 4;
const EXEC_WAIT_MS = 50;

let counter: number | undefined;
const digits = Buffer.alloc(16);

/** Zero where the kernel does not say. */
function latestPid(): number {
  try {
    counter ??= openSync('/proc/sys/kernel/ns_last_pid', 'r');
    return Number(digits.toString('latin1', 0, readSync(counter, digits, 0, digits.length, 0)));
  } catch {
    return 0;
  }
}

/** In the middle of an exec a process shows neither variables nor arguments. Nor does the kernel's own, in group 0. */
function environmentOf(pid: number): string {
  if (!existsSync(`/proc/${pid}`)) return '';
  const environment = readProc(pid, 'environ');
  if (environment) return environment;
  for (let ms = 0; ms < EXEC_WAIT_MS && readStat(pid)?.group && !readProc(pid, 'cmdline'); ms++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
  return readProc(pid, 'environ');
}

/**
 * What one process has started, found by its mark even after it has left its parent and its group. Linux hands out
 * ids in order, so only those since the last look need trying, which for most commands is none.
 */
export class Daemons {
  private found: number[] = [];
  private lookedAt = performance.now();
  private lookedUpTo: number;

  /** Without a `leader`, what starts from now on counts. */
  constructor(
    private readonly mark: string,
    private readonly leader?: number,
  ) {
    this.lookedUpTo = leader ?? latestPid();
  }

  /** Always false on other systems, where listing processes costs more than most commands do. */
  anyAlive(): boolean {
    if (process.platform !== 'linux') return false;
    const variable = `${MARK_VARIABLE}=${this.mark}\0`;
    // One that is gone may have forked first.
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const pids = this.candidates();
      this.found = pids.filter((pid) => pid !== this.leader && environmentOf(pid).includes(variable));
      if (this.found.length > 0 || pids.length === 0 || this.lookedUpTo === 0) break;
    }
    return this.found.length > 0;
  }

  private candidates(): number[] {
    const { lookedUpTo, lookedAt } = this;
    this.lookedUpTo = latestPid();
    this.lookedAt = performance.now();
    const count = this.lookedUpTo - lookedUpTo;
    if (lookedUpTo === 0 || count < 0 || count > MAX_NEW_IDS || this.lookedAt - lookedAt > MAX_GAP_MS) {
      return readdirSync('/proc').map(Number).filter(Boolean);
    }
    return [...this.found, ...Array.from({ length: count }, (_, index) => lookedUpTo + 1 + index)];
  }
}
