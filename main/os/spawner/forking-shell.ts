// Starting bash from Node costs several times what most commands do. So on Linux a bash stays, and forks for each one.
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { splitLines } from '../lines';
import { killGroup, MARK_VARIABLE } from '../process-tree';
import { COMMAND_SHELL, quote, shellArguments } from '../shell';
import { Daemons } from './daemons';
import { readEnd, takePipe } from './pipes';
import { controls, nextMark, type Started, startProcess } from './process';
import type { Exit, LaunchSpec } from './protocol';

// The fork is made ahead of its command, to an order of three numbers: its two pipes and its mark.
const AHEAD = [
  'set +m -- $_order',
  `exec 3>&1 >/proc/${process.pid}/fd/$1 2>/proc/${process.pid}/fd/$2 || exit`,
  `${MARK_VARIABLE}=\${${MARK_VARIABLE}%:*}:$3; set --`,
].join('; ');
// Until it has its command it shares the shell's input, by which the sandbox knows it from a stray.
const AT_COMMAND = [
  'IFS= read -r -d "" _folder && IFS= read -r -d "" _command || exit',
  'echo $BASHPID >&3; exec </dev/null 3>&-; SECONDS=0; cd -- "$_folder" || exit; unset OLDPWD',
  'eval "unset _order _folder _command _code;$_command"',
].join('; ');
// With job control on, the fork has a process group of its own and does not ignore Ctrl-C, and bash says how it ended.
// `wait` then returns at a stop too, and `wait -f` spins. It is all one line, so that an error in a command names line 1.
// What a killed fork has left unread is no order. The pause reads from the output, or it would take a fork's command.
const LOOP = [
  'set -m; while read -r -d "" _order && [[ $_order != *[!0-9\\ ]* ]]',
  `do (${AHEAD}; ${AT_COMMAND}) & while wait $!`,
  '_code=$?; ((_code > 128)) && jobs %% &>/dev/null; do read -t 0.05 -u 1; done; echo "=$_code"; done 2>&1',
].join('; ');
const MAX_IDLE = 16;
const IDLE_MS = 60_000;

type Ending = Omit<Exit, 'lingering'>;

const KILLED: Ending = { exitCode: null, signal: 'SIGKILL' };

/** An exit code above 128 stands for a signal, unless bash's notice, in whatever language, has that number: "[1]+ Exit 143". */
function endingOf(code: number, notice: string): Ending {
  const isSignal = code > 128 && notice !== '' && !new RegExp(`^\\[\\d+\\].*\\b${code}\\b`).test(notice);
  const name = isSignal && Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  return name ? { exitCode: null, signal: name as NodeJS.Signals } : { exitCode: code, signal: null };
}

/** One command's process, from before it has the command. */
class Fork {
  readonly pipes = [takePipe(), takePipe()];
  readonly outputs = this.pipes.map(readEnd);
  /** Known once it has read its command. Undefined if it ended first. */
  readonly pid = Promise.withResolvers<number | undefined>();
  readonly exited = Promise.withResolvers<Ending>();

  constructor(readonly mark: string) {}

  get order(): string {
    return [...this.pipes.map(({ write }) => write), this.mark.split(':').at(-1)].join(' ');
  }

  end(ending: Ending): void {
    for (const { write } of this.pipes) closeSync(write);
    this.pid.resolve(undefined);
    this.exited.resolve(ending);
  }
}

class ForkingShell {
  readonly expiry = setTimeout(() => this.isAtWork || this.retire(), IDLE_MS);
  private readonly process: Started;
  private readonly owner: string;
  private readonly mark: string;
  private fork: Fork | undefined;
  private isAtWork = false;
  private leader: number | undefined;
  /** The last thing that bash said of the present command. */
  private notice = '';

  constructor(
    readonly key: string,
    { owner, env }: LaunchSpec,
  ) {
    const spec = { owner, env, cwd: '/', file: COMMAND_SHELL, args: shellArguments(LOOP), openInput: true };
    this.owner = owner;
    this.mark = nextMark(owner);
    this.process = startProcess(spec.file, spec.args, spec, this.mark);
    const [reports, errors] = this.process.outputs;
    // Read, not closed: a warning as bash starts, such as one about a missing locale, would end it with SIGPIPE.
    errors?.resume();
    if (reports) splitLines(reports, (line) => this.hear(line));
    const die = (): void => {
      if (this.fork) controls(this.leader, this.fork.mark).kill();
      this.finish(KILLED, false);
    };
    // A fork can outlive its shell and still take a command. It has said so, or ended, once the reports end.
    const heardAll = new Promise((resolve) => reports?.once('close', resolve));
    this.process.exited
      .then(() => this.retire())
      .then(() => heardAll)
      .then(die, die);
  }

  run(text: string, spec: LaunchSpec): Started {
    const fork = this.fork ?? this.orderFork();
    const { outputs, mark } = fork;
    const [pid, exited] = [fork.pid.promise, fork.exited.promise];
    const daemons = new Daemons(mark);
    this.isAtWork = true;
    this.process.input?.write(`${spec.cwd}\0${text}\0`);
    // By then its result has gone out.
    outputs[1]?.once('close', () => this.forkAhead());
    const kill = async (): Promise<void> => {
      // One that is stopped would never say who it is.
      if (this.fork === fork && this.leader === undefined) await this.abandon();
      const leader = await pid;
      if ('command' in spec) controls(leader, mark).kill();
      else if (leader !== undefined) killGroup(leader);
    };
    return { pid, exited, outputs, hasDaemons: () => daemons.anyAlive(), kill: () => void kill() };
  }

  private orderFork(): Fork {
    this.fork = new Fork(nextMark(this.owner));
    this.process.input?.write(`${this.fork.order}\0`);
    return this.fork;
  }

  /** For each command bash gives a process id, then an exit code. */
  private hear(line: string): void {
    if (/^\d+$/.test(line)) this.fork?.pid.resolve((this.leader = Number(line)));
    else if (/^=\d+$/.test(line)) this.finish(endingOf(Number(line.slice(1)), this.notice), this.leader !== undefined);
    else this.notice = line;
  }

  private finish(ending: Ending, goesOn: boolean): void {
    const { fork, isAtWork } = this;
    this.fork = this.leader = undefined;
    this.isAtWork = false;
    this.notice = '';
    fork?.end(ending);
    if (!isAtWork) for (const output of fork?.outputs ?? []) output.destroy();
    if (goesOn && this.process.input?.writable) this.rest();
    else this.retire();
  }

  private rest(): void {
    idle.add(this);
    this.expiry.refresh();
    const [oldest] = idle;
    if (idle.size > MAX_IDLE) oldest?.retire();
  }

  private forkAhead(): void {
    try {
      if (idle.has(this) && !this.fork) this.orderFork();
    } catch {
      // The next command will say why there are no pipes.
    }
  }

  private async abandon(): Promise<void> {
    this.retire();
    controls(await this.process.pid, this.mark).kill();
  }

  private retire(): void {
    idle.delete(this);
    clearTimeout(this.expiry);
    this.process.input?.end();
  }
}

const idle = new Set<ForkingShell>();

/** Runs a command line, or a program with its arguments, in a fork. The spec's folder must exist. */
export function startForked(spec: LaunchSpec): Started {
  const key = JSON.stringify([spec.owner, spec.env]);
  const shell = [...idle].findLast((each) => each.key === key) ?? new ForkingShell(key, spec);
  idle.delete(shell);
  return shell.run('command' in spec ? spec.command : `exec ${[spec.file, ...spec.args].map(quote).join(' ')}`, spec);
}
