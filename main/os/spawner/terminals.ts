import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { decode, Frame, type Probe, type Size, type TerminalSpec, writeFrame } from './protocol';
import { TerminalProcess } from './terminal';

// Time for a shell to save its history after a hang-up.
const HANG_UP_MS = 100;
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;

interface Relayed {
  terminal: TerminalProcess;
  /** The host's screen has fallen behind. */
  heldByHost: boolean;
}

/** The spawner's terminals: relays their output to the host, and the host's frames to them. */
export class TerminalRelay {
  private readonly all = new Map<number, Relayed>();

  constructor(private readonly toHost: Writable) {
    process.setMaxListeners(0);
  }

  async supervise(id: number, spec: TerminalSpec): Promise<void> {
    const { toHost } = this;
    const terminal = TerminalProcess.start(spec, (text) => {
      writeFrame(toHost, Frame.stdout, id, Buffer.from(text));
      if (toHost.writableLength > MAX_UNSENT_BYTES) this.pace(relayed);
    });
    const relayed: Relayed = { terminal, heldByHost: false };
    this.all.set(id, relayed);
    try {
      writeFrame(toHost, Frame.started, id, terminal.pid);
      const exit = await terminal.exited;
      terminal.kill();
      writeFrame(toHost, Frame.exit, id, exit);
      writeFrame(toHost, Frame.gone, id);
    } finally {
      this.all.delete(id);
    }
  }

  /** False if the frame is not for a terminal. */
  receive(type: Frame, id: number, payload: Buffer): boolean {
    const relayed = this.all.get(id);
    // It may have just ended.
    if (relayed) this.apply(relayed, type, id, payload).catch(() => {});
    return relayed !== undefined;
  }

  private async apply(relayed: Relayed, type: Frame, id: number, payload: Buffer): Promise<void> {
    const { terminal } = relayed;
    if (type === Frame.input) terminal.write(payload);
    else if (type === Frame.resize) terminal.resize(decode<Size>(payload));
    else if (type === Frame.probe)
      writeFrame(this.toHost, Frame.state, id, await terminal.state(decode<Probe>(payload)));
    else if (type === Frame.pause) this.pace(Object.assign(relayed, { heldByHost: decode<boolean>(payload) }));
    else if (type === Frame.stop) {
      terminal.hangUp();
      await Promise.race([terminal.exited, delay(HANG_UP_MS)]);
      terminal.kill();
    }
  }

  private pace(relayed: Relayed): void {
    const isFull = this.toHost.writableLength > MAX_UNSENT_BYTES;
    if (isFull) this.toHost.once('drain', () => this.pace(relayed));
    relayed.terminal.setPaused(isFull || relayed.heldByHost);
  }
}
