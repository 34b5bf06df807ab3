import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Pipe {
  read: number;
  write: number;
}

// Enough that the cost of running mkfifo is lost among the commands that they serve.
const BATCH = 32;
const ready: Pipe[] = [];

/**
 * A real pipe. What Node calls one is a socket, which Linux will not open by name,
 * so `echo failed > /dev/stderr` would fail. Node cannot call pipe(2), hence the FIFOs.
 */
export function takePipe(): Pipe {
  const pipe = ready.pop();
  if (pipe) return pipe;
  const folder = mkdtempSync(join(tmpdir(), 'gangway-pipes-'));
  try {
    const paths = Array.from({ length: BATCH }, (_, index) => join(folder, String(index)));
    execFileSync('mkfifo', paths);
    for (const path of paths) {
      const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      ready.push({ read, write: openSync(path, constants.O_WRONLY) });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return takePipe();
}

export function readEnd({ read }: Pipe): Socket {
  return new Socket({ fd: read, readable: true, writable: false });
}
