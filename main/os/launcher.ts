import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { failure } from '../../shared/rpc/errors';
import { toRpcError } from './errno';
import { builtFile } from './folders';
import { rationReads } from './pace';
import { findTree, killTree, type ProcessEntry } from './process-tree';
import {
  decode,
  type Exit,
  Frame,
  type LaunchFailure,
  type LaunchSpec,
  type Probe,
  markPrefix,
  readFrames,
  type Size,
  type TtyState,
  writeFrame,
} from './spawner/protocol';

export type OutputListener = (stream: 'stdout' | 'stderr', chunk: Buffer) => void;

export interface Child {
  /** Known shortly after the start, and before any output. */
  pid: number | null;
  /** Settles once its own output has been delivered. Rejects if it could not start. */
  exited: Promise<Exit>;
  /** Settles once the children that it left in the background have ended too. */
  gone: Promise<void>;
  /** For one started with `openInput`, or on a terminal. */
  write(text: string): void;
  endInput(): void;
  /** For one on a terminal. */
  resize(size: Size): void;
  setPaused(paused: boolean): void;
  /** Undefined once it has ended. */
  probe(wanted?: Probe): Promise<TtyState | undefined>;
  /** Kills it and all that it started, background children included. */
  stop(): void;
}

interface Tracked {
  child: Child;
  spec: LaunchSpec;
  onOutput: OutputListener;
  resolve(exit: Exit): void;
  reject(error: unknown): void;
  probes: ((state?: TtyState) => void)[];
  onGone(): void;
}

export type Spawner = ChildProcessByStdio<Writable, Readable, null>;

/** A spawner that already runs, in a sandbox. Its process ids may mean other processes out here. */
export interface ConfinedSpawner {
  id: string;
  spawner: Spawner;
}

// The spawner holds some 40 MB, which is worth giving back between working sessions.
const IDLE_MS = 5 * 60_000;

export const NO_PTY =
  'Terminals need node-pty, which was not built when Gangway was installed. Install Python 3, make and a C++ ' +
  'compiler, then install Gangway again, with --allow-scripts=node-pty from npm 12 on. Commands and jobs work without it.';

/** The host's end of the spawner, and the one way in which Gangway starts a process. */
export class Launcher {
  private readonly id: string;
  private readonly children = new Map<number, Tracked>();
  private readonly idleTimer = setTimeout(() => this.retireIfIdle(), IDLE_MS).unref();
  private spawner: Spawner | null = null;
  private spawnerEnded: Promise<void> = Promise.resolve();
  private closed = false;
  private lastId = 0;

  constructor(private readonly confined?: ConfinedSpawner) {
    this.id = confined?.id ?? randomUUID();
    if (confined) this.spawner = this.attach(confined.spawner);
  }

  start(spec: LaunchSpec, onOutput: OutputListener): Child {
    if (this.closed) throw failure('shutting_down', 'Gangway is shutting down.');
    if (this.confined && !this.spawner) throw failure('interrupted', 'The sandbox has just stopped. Try again.');
    const id = ++this.lastId;
    const { stdin } = (this.spawner ??= this.attach(this.startSpawner()));
    const { promise: exited, ...settle } = Promise.withResolvers<Exit>();
    const { promise: gone, resolve: onGone } = Promise.withResolvers<void>();
    const probes: Tracked['probes'] = [];
    const send = (type: Frame, value?: unknown): void => {
      if (this.children.has(id)) writeFrame(stdin, type, id, value);
    };
    const child: Child = {
      pid: null,
      exited,
      gone,
      write: (text) => send(Frame.input, Buffer.from(text)),
      endInput: () => send(Frame.endInput),
      resize: (size) => send(Frame.resize, size),
      setPaused: (paused) => send(Frame.pause, paused),
      probe: (wanted = 'all') =>
        new Promise((resolve) => {
          if (this.children.has(id)) probes.push(resolve);
          else resolve(undefined);
          send(Frame.probe, wanted);
        }),
      stop: () => send(Frame.stop),
    };
    this.children.set(id, { child, spec, onOutput, ...settle, probes, onGone });
    writeFrame(stdin, Frame.start, id, spec);
    this.idleTimer.refresh();
    return child;
  }

  /** Whether `owner` started this process, however indirectly. */
  startedBy(owner: string, pid: number): boolean {
    const leaders = this.leadersOf(owner);
    return leaders.has(pid) || findTree(this.belongsTo(owner, leaders)).some((entry) => entry.pid === pid);
  }

  /** Whether this process descends from anything started here, even if it has shed its mark. */
  started(pid: number): boolean {
    if (!this.spawner) return false;
    const isOurs = this.belongsTo(undefined, this.leadersOf());
    const spawner = this.spawner.pid;
    return findTree((entry) => isOurs(entry) || entry.pid === spawner).some((entry) => entry.pid === pid);
  }

  /** Kills everything that `owner` has running. */
  stopAll(owner: string): void {
    if (!this.spawner) return;
    killTree(this.belongsTo(owner, this.leadersOf(owner)));
    for (const { child, spec } of this.children.values()) if (spec.owner === owner) child.stop();
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.idleTimer);
    this.spawner?.stdin.end();
    await this.spawnerEnded;
  }

  private leadersOf(owner?: string): Set<number | null> {
    if (this.confined) return new Set();
    const owned = [...this.children.values()].filter(({ spec }) => owner === undefined || spec.owner === owner);
    return new Set(owned.map(({ child }) => child.pid));
  }

  private belongsTo(owner: string | undefined, leaders: Set<number | null>): (entry: ProcessEntry) => boolean {
    return ({ mark, group }) => mark.startsWith(markPrefix(this.id, owner)) || leaders.has(group);
  }

  private startSpawner(): Spawner {
    return spawn(process.execPath, [builtFile('main', 'spawner.js'), this.id], {
      // In the tray app the executable is Electron, which this turns into plain Node.
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' },
      stdio: ['pipe', 'pipe', 'ignore'],
      // Out of the terminal's reach, so that Ctrl-C leaves it alive to clear up.
      detached: true,
      windowsHide: true,
    });
  }

  private attach(spawner: Spawner): Spawner {
    spawner.stdin.on('error', () => {});
    rationReads(spawner.stdout);
    readFrames(spawner.stdout, (type, id, payload) => this.receive(type, id, payload));
    this.spawnerEnded = new Promise((resolve) => {
      const ended = (): void => {
        if (this.spawner === spawner) this.abandonChildren(spawner.exitCode !== 0);
        resolve();
      };
      spawner.once('error', ended).once('close', ended);
    });
    return spawner;
  }

  private abandonChildren(crashed: boolean): void {
    this.spawner = null;
    if (crashed) killTree(this.belongsTo(undefined, this.leadersOf()));
    const error = failure('interrupted', 'The process that runs commands ended, and this command with it. Try again.');
    for (const [id, tracked] of this.children) {
      tracked.reject(error);
      this.forget(id, tracked);
    }
  }

  private forget(id: number, { probes, onGone }: Tracked): void {
    this.children.delete(id);
    for (const answer of probes) answer();
    onGone();
  }

  private receive(type: Frame, id: number, payload: Buffer): void {
    const tracked = this.children.get(id);
    if (!tracked) return;
    if (type === Frame.stdout || type === Frame.stderr)
      tracked.onOutput(type === Frame.stdout ? 'stdout' : 'stderr', payload);
    else if (type === Frame.started) tracked.child.pid = decode<number>(payload);
    else if (type === Frame.exit) tracked.resolve(decode<Exit>(payload));
    else if (type === Frame.state) tracked.probes.shift()?.(decode<TtyState>(payload));
    else this.forget(id, tracked);

    if (type === Frame.failed) {
      const { code, message } = decode<LaunchFailure>(payload);
      if (code === 'ENOPTY') return tracked.reject(failure('no_terminals', NO_PTY));
      // The system reports a missing folder and a missing program alike.
      const { spec } = tracked;
      const subject = 'file' in spec ? `the program ${spec.file}, or the folder ${spec.cwd}` : spec.cwd;
      tracked.reject(toRpcError(Object.assign(new Error(message), { code }), subject));
    }
  }

  private retireIfIdle(): void {
    if (!this.spawner) return;
    if (this.children.size > 0 || findTree(this.belongsTo(undefined, new Set())).length > 0) {
      this.idleTimer.refresh();
      return;
    }
    // Killed outright: its parting sweep could catch the children of a successor.
    this.spawner.kill('SIGKILL');
    this.spawner = null;
  }
}
