import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { IPty } from 'node-pty';
import { findTree, killGroup, killTree, MARK_VARIABLE, readStat, trySignal } from '../process-tree';
import { Queue } from '../queue';
import { Daemons } from './daemons';
import { nextMark } from './process';
import { type Exit, FILES_FOLDER, type Probe, type Size, type TerminalSpec, type TtyState } from './protocol';
import { readCompany, readTtyState } from './tty-state';

/** node-pty has these two on Unix, although its types leave them out. */
type Pty = IPty & { fd?: number; ptsName?: string };

// A PTY gives 4 KB at a time. Past this much in one stretch, the pieces are sent on together.
const FLOOD_CHARS = 16 * 1024;
const STRETCH_MS = 5;
const FULL_RETRY_MS = 5;

function writeFiles(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'gangway-shell-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** Required, since `import` takes no notice of the NODE_PATH that a sandbox sets. */
function loadPty(): typeof import('node-pty') {
  try {
    return createRequire(import.meta.url)('node-pty') as typeof import('node-pty');
  } catch {
    throw Object.assign(new Error('node-pty is missing'), { code: 'ENOPTY' });
  }
}

/** A program on a pseudo-terminal. */
export class TerminalProcess {
  readonly exited: Promise<Exit>;
  private readonly unwritten: Buffer[] = [];
  private readonly doomed = new Set<number>();
  private readonly probes = new Queue();
  private readonly daemons: Daemons;
  private held = '';
  private stretch = { startedAt: 0, chars: 0 };
  private ended = false;
  /** Linux drops unread output once the last process lets go of its end, so one hold on that end is ours. */
  private programEnd: number | undefined;

  static start(spec: TerminalSpec, onOutput: (text: string) => void): TerminalProcess {
    const { spawn } = loadPty();
    const mark = nextMark(spec.owner);
    const folder = spec.terminal.files && writeFiles(spec.terminal.files);
    const removeFiles = (): void => void (folder && rmSync(folder, { recursive: true, force: true }));
    const fill = (text: string): string => (folder ? text.replace(FILES_FOLDER, () => folder) : text);
    const env = Object.fromEntries(Object.entries(spec.env).map(([name, value]) => [name, fill(value)]));
    try {
      const pty = spawn(spec.file, spec.args.map(fill), {
        name: 'xterm-256color',
        cols: spec.terminal.cols,
        rows: spec.terminal.rows,
        cwd: spec.cwd,
        env: { ...env, [MARK_VARIABLE]: mark },
        // Without it, node-pty forks this program in order to kill one.
        useConptyDll: true,
      });
      pty.onExit(removeFiles);
      return new TerminalProcess(pty, mark, onOutput);
    } catch (error) {
      removeFiles();
      throw error;
    }
  }

  private constructor(
    private readonly pty: Pty,
    private readonly mark: string,
    private readonly onOutput: (text: string) => void,
  ) {
    this.daemons = new Daemons(mark, pty.pid);
    if (process.platform === 'linux' && pty.ptsName) {
      this.programEnd = openSync(pty.ptsName, constants.O_RDWR | constants.O_NOCTTY);
      process.on('SIGCHLD', this.drainIfEnded);
      void this.drainIfEnded();
    }
    pty.onData((text) => this.receive(text));
    this.exited = new Promise((resolve) => {
      pty.onExit(({ exitCode, signal }) => {
        this.ended = true;
        this.letGo();
        this.release();
        resolve({ exitCode: signal ? 128 + signal : exitCode, signal: null, lingering: false });
      });
    });
  }

  get pid(): number {
    return this.pty.pid;
  }

  write(bytes: Buffer): void {
    if (this.pty.fd === undefined || process.platform === 'win32') this.pty.write(bytes.toString());
    else if (this.unwritten.push(bytes) === 1) this.writeOn(this.pty.fd);
  }

  resize({ cols, rows }: Size): void {
    if (!this.ended) this.pty.resize(cols, rows);
  }

  setPaused(paused: boolean): void {
    if (paused && !this.ended) this.pty.pause();
    else this.pty.resume();
  }

  /** In turn, since the host matches answers to questions by their order. */
  state(wanted: Probe): Promise<TtyState> {
    return this.probes.run(async () =>
      wanted === 'company' ? this.company() : readTtyState(this.pid, this.pty.ptsName, wanted),
    );
  }

  kill(): void {
    const leader = this.ended ? undefined : this.pid;
    killTree(({ pid, mark }) => pid === leader || mark === this.mark || this.doomed.has(pid));
    if (leader !== undefined) killGroup(leader);
  }

  /** A hang-up first, as when a terminal's window is closed, so that a shell saves its history. */
  hangUp(): void {
    if (this.ended || process.platform === 'win32') return;
    // Once the shell has gone, nothing would lead to a child that has shed its mark.
    for (const { pid } of findTree((entry) => entry.pid === this.pid)) this.doomed.add(pid);
    trySignal(this.pid, 'SIGHUP');
  }

  private company(): TtyState {
    const state = readCompany(this.pid);
    return { ...state, alone: state.alone && !this.daemons.anyAlive() };
  }

  /** node-pty's own writer spins while a program does not read, and lets a question about that program overtake it. */
  private writeOn(fd: number): void {
    try {
      for (let next; !this.ended && (next = this.unwritten[0]);) {
        const rest = next.subarray(writeSync(fd, next));
        if (rest.length > 0) this.unwritten[0] = rest;
        else this.unwritten.shift();
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') setTimeout(() => this.writeOn(fd), FULL_RETRY_MS);
      else this.unwritten.length = 0;
    }
  }

  private receive(text: string): void {
    const now = performance.now();
    if (!this.held && now - this.stretch.startedAt > 2 * STRETCH_MS) this.stretch = { startedAt: now, chars: 0 };
    this.stretch.chars += text.length;
    if (this.stretch.chars < FLOOD_CHARS) return this.onOutput(text);
    if (!this.held) setTimeout(() => this.release(), STRETCH_MS);
    this.held += text;
  }

  private release(): void {
    const { held } = this;
    this.held = '';
    if (held.length >= FLOOD_CHARS) this.stretch.startedAt = performance.now();
    if (held) this.onOutput(held);
  }

  private readonly drainIfEnded = async (): Promise<void> => {
    if (this.ended || readStat(this.pid)) return;
    this.ended = true;
    this.pty.resume();
    let quietTurns = 0;
    const listener = this.pty.onData(() => (quietTurns = 0));
    // A child that writes on cannot keep this going: node-pty closes the terminal 200 ms after the exit.
    while (quietTurns++ < 2) await nextTurn();
    listener.dispose();
    this.letGo();
  };

  private letGo(): void {
    process.off('SIGCHLD', this.drainIfEnded);
    if (this.programEnd !== undefined) closeSync(this.programEnd);
    this.programEnd = undefined;
  }
}
