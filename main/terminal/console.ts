import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { StringDecoder } from 'node:string_decoder';
import type { Phase } from '../../shared/model/terminal';
import type { Child, Launcher } from '../os/launcher';
import type { Size } from '../os/spawner/protocol';
import { Backlog } from './backlog';
import { Feed } from './feed';
import { linesEntered } from './keys';
import { type Mark, MarkReader } from './marks';
import { COMMAND_START, NewOutput } from './new-output';
import { asksForPassword } from './password-question';
import { Screen } from './screen';
import { shellLaunch, type ShellRequest } from './shells';
import { InputWatch, type Waiting } from './watch';

export interface ConsoleSpec extends ShellRequest, Size {
  launcher: Launcher;
  /** Whose processes these are. */
  owner: string;
  cwd: string;
  scrollback: number;
}

/** A program on a pseudo-terminal, its screen, and what it is doing. It knows nothing of who types. */
export class Console {
  readonly screen: Screen;
  readonly feed: Feed;
  readonly output = new NewOutput();
  readonly child: Child;
  readonly marksPrompts: boolean;
  readonly marksCommands: boolean;
  /** Settles once it has exited and all its output is on the screen. */
  readonly ended: Promise<void>;
  phase: Phase = 'running';
  waiting: Waiting | undefined;
  cwd: string;
  exitCode: number | null = null;
  /** Why it could not start, or ended without an exit code. */
  fault: unknown;
  activeAt = Date.now();
  /** Finding out what it waits for has a cost, which is not paid for a terminal that no agent has seen. */
  private watched = false;
  private inputs = 0;
  /** The shell has shown a prompt, and no line has been entered or command begun since. */
  private atPrompt = false;
  /** A line was entered before anything asked for it, so the next prompt may only be the way to it. */
  private typedAhead = false;
  /** The cursor's line began after the last input, so its words are the program's and no echo. */
  private isOwnLine = true;
  private readonly backlog: Backlog;
  private readonly watch: InputWatch;

  /** `onPhase` hears of every new phase, and of every new prompt. */
  constructor(
    spec: ConsoleSpec,
    private readonly onPhase: () => void,
  ) {
    const { launcher, owner, cwd, cols, rows, scrollback } = spec;
    const nonce = randomBytes(8).toString('hex');
    const marks = new MarkReader(nonce);
    const decoder = new StringDecoder();
    const { file, args, env, files, marksPrompts, marksCommands = false } = shellLaunch(spec, nonce);
    const child = launcher.start({ owner, cwd, file, args, env, terminal: { cols, rows, files } }, (_, chunk) => {
      for (const piece of marks.read(decoder.write(chunk))) this.receive(piece);
    });
    const screen = new Screen({ cols, rows }, scrollback, child.write);
    this.child = child;
    this.screen = screen;
    this.cwd = cwd;
    this.marksPrompts = marksPrompts;
    this.marksCommands = marksCommands;
    this.feed = new Feed(() => [screen.size, screen.serialize()]);
    this.backlog = new Backlog({
      draw: (text) => {
        screen.write(text);
        this.feed.add(text);
      },
      linesKept: () => scrollback + 2 * screen.size.rows,
      setPaused: child.setPaused,
    });
    this.watch = new InputWatch({
      probe: () => this.drawn().then(() => child.probe()),
      line: () => ({ midLine: screen.cursor.col > 0, asksPassword: this.asksPassword }),
      found: (waiting) => this.found(waiting),
    });
    this.ended = this.follow();
  }

  /** What is typed now goes to the shell's command line. */
  get isEditing(): boolean {
    return this.atPrompt && !this.typedAhead;
  }

  /** For good: a password that is typed behind a seal must be known, or it would show once the seal is lifted. */
  startWatching(): void {
    this.watched = true;
    this.stir('output');
  }

  /** `submits` says that the program has been given something to do. */
  write(data: string, submits: boolean): void {
    this.child.write(data);
    this.activeAt = Date.now();
    const lines = linesEntered(data);
    if (lines > 0) this.atPrompt = false;
    if (lines > (this.phase === 'running' ? 0 : 1)) this.typedAhead = true;
    if (!submits) return;
    this.inputs++;
    this.isOwnLine = false;
    this.enter('running');
    this.stir('input');
  }

  resize(size: Size): void {
    if (this.backlog.isEmpty && isDeepStrictEqual(size, this.screen.size)) return;
    this.backlog.afterDrawn(() => {
      this.screen.resize(size);
      this.feed.add(size);
    });
    this.child.resize(size);
  }

  /** Settles once the screen shows all the output so far. */
  drawn(): Promise<void> {
    return new Promise((resolve) => this.backlog.afterDrawn(resolve));
  }

  /** Calls `listener` as output from now on first ends a line. */
  onLineEnd(listener: () => void): void {
    this.backlog.afterDrawn(() => this.screen.onLineEnd(listener));
  }

  /** Ends it and all that it started. */
  async close(): Promise<void> {
    this.child.stop();
    this.backlog.discard();
    await this.ended;
  }

  private get asksPassword(): boolean {
    return this.isOwnLine && !this.atPrompt && asksForPassword(this.screen.question);
  }

  private receive(piece: string | Mark): void {
    this.activeAt = Date.now();
    if (typeof piece !== 'string') {
      const { inputs } = this;
      if (piece.kind === 'command') this.output.add(COMMAND_START);
      return this.backlog.afterDrawn(() => this.apply(piece, inputs));
    }
    this.backlog.push(piece);
    this.output.add(piece);
    this.isOwnLine ||= piece.includes('\n');
    if (this.phase === 'idle') this.enter('running');
    this.stir('output');
  }

  private apply(mark: Mark, inputsThen: number): void {
    if (mark.kind === 'cwd') return void (this.cwd = mark.path);
    if (mark.kind === 'command') {
      this.atPrompt = false;
      if (this.phase === 'prompt') this.enter('running');
      return this.stir('output');
    }
    this.exitCode = mark.exitCode;
    // Something has been typed at this prompt while it waited to be drawn.
    if (inputsThen !== this.inputs) return;
    this.atPrompt = true;
    // Then it counts only once the shell is seen to wait there.
    if (this.typedAhead && this.watched) this.stir('output');
    else this.reachPrompt();
  }

  private found(waiting: Waiting | undefined): void {
    // Drawing an asterisk is output, after which the program has to be quiet for a while again.
    if (!waiting && this.phase === 'password' && !this.waiting?.byLine && this.asksPassword) return;
    if (!waiting) this.enter('running');
    else if (waiting.kind === 'password') this.enter('password', waiting);
    else if (this.atPrompt && this.typedAhead) this.reachPrompt();
    else this.enter('idle', waiting);
  }

  private reachPrompt(): void {
    this.typedAhead = false;
    this.watch.stop();
    this.enter('prompt');
  }

  private stir(after: 'input' | 'output'): void {
    if (this.watched && this.phase !== 'prompt' && this.phase !== 'exited') this.watch.restart(after);
  }

  private enter(phase: Phase, waiting?: Waiting): void {
    const isSame = phase === this.phase && phase !== 'prompt' && waiting?.kind === this.waiting?.kind;
    if (this.phase === 'exited' || isSame) return;
    this.phase = phase;
    this.waiting = waiting;
    this.onPhase();
  }

  private async follow(): Promise<void> {
    const exit = await this.child.exited.catch((fault: unknown) => void (this.fault = fault));
    await this.drawn();
    this.exitCode = exit?.exitCode ?? null;
    this.watch.stop();
    this.enter('exited');
    this.feed.end();
  }
}
