// The spawner: a small process that starts every other one. Forking the host itself would block it for
// as long as ten commands take, and when the host dies, however it dies, this ends all that it started.
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { gather } from '../gather';
import { killTree, trySignal } from '../process-tree';
import { SPAWNER_ID, type Started } from './process';
import {
  decode,
  type Exit,
  Frame,
  type LaunchFailure,
  type LaunchSpec,
  markPrefix,
  readFrames,
  type TerminalSpec,
  writeFrame,
} from './protocol';
import { start } from './start';
import { TerminalRelay } from './terminals';

// Nothing announces the end of a process that is not our own child.
const BACKGROUND_POLL_MS = 500;
// A pipe holds at most this much, so anything further after an exit comes from a background child.
const PIPE_BYTES = 1024 * 1024;

const toHost = process.stdout;
const running = new Map<number, Started>();
const terminals = new TerminalRelay(toHost);
toHost.setMaxListeners(0);

/** Relays a child's output. The function returned settles when all that was written so far has been relayed. */
function relay(id: number, outputs: Readable[]): () => Promise<void> {
  let relayed = 0;
  outputs.forEach((output, index) => {
    output.on('error', () => {});
    output.on('data', (chunk: Buffer) => {
      relayed += chunk.length;
      if (writeFrame(toHost, index === 0 ? Frame.stdout : Frame.stderr, id, chunk) || !toHost.writableNeedDrain) return;
      output.pause();
      toHost.once('drain', () => output.resume());
    });
  });
  // A background child keeps the pipes open, so their end cannot be waited for: two quiet turns stand for it.
  return async () => {
    const limit = relayed + outputs.length * PIPE_BYTES;
    for (let quietTurns = 0; quietTurns < 2 && relayed < limit && !outputs.every(isSpent);) {
      const before = relayed;
      const blocked = toHost.writableNeedDrain;
      await (blocked ? once(toHost, 'drain') : nextTurn());
      quietTurns = blocked || relayed > before ? 0 : quietTurns + 1;
    }
  };
}

function isSpent(output: Readable): boolean {
  return output.readableEnded || output.destroyed;
}

async function supervise(id: number, spec: LaunchSpec): Promise<void> {
  const started = start(spec);
  const { outputs } = started;
  running.set(id, started);
  const pid = await started.pid;
  if (pid !== undefined) writeFrame(toHost, Frame.started, id, pid);
  const caughtUp = relay(id, outputs);

  const { exitCode, signal } = await started.exited;
  await caughtUp();
  const lingers = (): boolean => !outputs.every(isSpent) || trySignal(-Number(pid), 0) || started.hasDaemons();
  let lingering = lingers();
  // Most often both frames leave in one write.
  writeFrame(gather(toHost), Frame.exit, id, { exitCode, signal, lingering } satisfies Exit);

  for (; lingering && running.has(id); lingering = lingers()) await delay(BACKGROUND_POLL_MS);
  for (const output of outputs) output.destroy();
  writeFrame(toHost, Frame.gone, id);
}

function shutDown(): never {
  for (const started of running.values()) started.kill();
  killTree(({ mark, ppid }) => ppid === process.pid || mark.startsWith(markPrefix(SPAWNER_ID)));
  process.exit(0);
}

readFrames(process.stdin, (type, id, payload) => {
  if (terminals.receive(type, id, payload)) return;
  if (type === Frame.input) return void running.get(id)?.input?.write(payload);
  if (type === Frame.endInput) return void running.get(id)?.input?.end();
  if (type === Frame.stop) {
    running.get(id)?.kill();
    running.delete(id);
    return;
  }
  if (type !== Frame.start) return;
  const spec = decode<LaunchSpec>(payload);
  ('terminal' in spec ? terminals.supervise(id, spec as TerminalSpec) : supervise(id, spec))
    .catch(({ code, message }: LaunchFailure) => writeFrame(toHost, Frame.failed, id, { code, message }))
    .finally(() => running.delete(id));
});
process.stdin.on('end', shutDown).on('error', shutDown);
toHost.on('error', shutDown);
process.on('SIGTERM', shutDown);
