// Starting bash from Node costs several times what most commands do. So on Linux a bash stays, and forks for each one.
import { EventEmitter, once } from 'node:events';
import { closeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { killGroup, MARK_VARIABLE } from '../process-tree';
import { COMMAND_SHELL, shellArguments } from '../shell';
import { readEnd, takePipe } from './pipes';
import { controls, nextMark, type Started, startProcess } from './process';
import type { Exit, LaunchSpec } from './protocol';

// With job control on, the fork has a process group of its own and does not ignore Ctrl-C. With it off again,
// `wait` lasts through a stop. It is all one line, so that an error in a command names line 1.
const LOOP = [
  'while IFS= read -r -d "" _setup && IFS= read -r -d "" _command; do set -m',
  '(set +m; echo $BASHPID; eval "$_setup"; eval "unset _setup _command;$_command") & set +m',
  'wait $!; echo $?; done 2>/dev/null',
].join('; ');
const MAX_IDLE = 16;
const IDLE_MS = 60_000;

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

class ForkingShell {
  readonly expiry = setTimeout(() => this.retire(), IDLE_MS);
  private readonly process: Started;
  /** A process id, then an exit code, for each command. Undefined once the shell has died. */
  private readonly reports: (number | undefined)[] = [];
  private readonly changes = new EventEmitter();
  private dead = false;

  constructor(
    readonly key: string,
    { owner, env }: LaunchSpec,
  ) {
    const spec = { owner, env, cwd: '/', file: COMMAND_SHELL, args: shellArguments(LOOP), openInput: true };
    this.process = startProcess(spec.file, spec.args, spec);
    const [reports, errors] = this.process.outputs;
    // Read, not closed: a warning as bash starts, such as one about a missing locale, would end it with SIGPIPE.
    errors?.resume();
    if (reports)
      createInterface(reports).on('line', (line) => this.changes.emit('change', this.reports.push(Number(line))));
    const die = (): void => {
      this.dead = true;
      this.retire();
      this.changes.emit('change');
    };
    this.process.exited.then(die, die);
  }

  run(text: string, spec: LaunchSpec): Started {
    const { owner, cwd } = spec;
    const mark = nextMark(owner);
    const pipes = [takePipe(), takePipe()];
    const [stdout, stderr] = pipes.map(({ write }) => `/proc/${process.pid}/fd/${write}`);
    const setUp = `exec </dev/null >${stdout} 2>${stderr}||exit;export ${MARK_VARIABLE}=${quote(mark)};SECONDS=0;cd -- ${quote(cwd)}||exit;unset OLDPWD`;
    this.process.input?.write(`${setUp}\0${text}\0`);

    let killed = false;
    const pid = this.nextReport();
    const exited = pid.then(async (leader): Promise<Omit<Exit, 'lingering'>> => {
      const exitCode = await this.nextReport();
      for (const { write } of pipes) closeSync(write);
      if (exitCode === undefined) controls(leader, mark).kill();
      else this.rest();
      return exitCode === undefined || (killed && exitCode === 137)
        ? { exitCode: null, signal: 'SIGKILL' }
        : { exitCode, signal: null };
    });
    const kill = async (): Promise<void> => {
      killed = true;
      const leader = await pid;
      if ('command' in spec) controls(leader, mark).kill();
      else if (leader !== undefined) killGroup(leader);
    };
    return {
      pid,
      exited,
      outputs: pipes.map(readEnd),
      hasDaemons: controls(undefined, mark).hasDaemons,
      kill: () => void kill(),
    };
  }

  private async nextReport(): Promise<number | undefined> {
    while (this.reports.length === 0 && !this.dead) await once(this.changes, 'change');
    return this.reports.shift();
  }

  private rest(): void {
    if (this.dead) return;
    idle.add(this);
    this.expiry.refresh();
    const [oldest] = idle;
    if (idle.size > MAX_IDLE) oldest?.retire();
  }

  private retire(): void {
    if (!idle.delete(this) && !this.dead) return;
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
