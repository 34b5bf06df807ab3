import { delimiter } from 'node:path';
import { failure } from '../../../shared/rpc/errors';
import type { Caller } from '../../core/caller';
import { agentCanWrite, findProgram } from '../../core/command/programs';
import type { Entry } from '../../core/sandbox/venue';
import { run, type RunResult } from '../../os/run';
import type { Environment } from '../../os/spawner/protocol';

export type Setting = [key: string, value: string];

interface RunOptions {
  stdin?: string;
  /** Exit codes besides 0 that the caller will make sense of. */
  accept?: number[];
}

// Long enough for a commit hook that runs the tests.
const TIMEOUT_MS = 5 * 60_000;
/** The owner's variables that would point git at another repository, or change what a path means. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|CONFIG|CONFIG_PARAMETERS|\w+_PATHSPECS)$/;
/** All of an agent's own variables that git is given. */
const IDENTITY = /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)$/;

/** Output that reads the same whatever the owner prefers, and no work left running behind. */
const PLAIN: Setting[] = [
  ['color.ui', 'false'],
  ['core.quotePath', 'false'],
  ['core.fsmonitor', 'false'],
  ['safe.bareRepository', 'explicit'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

const RESTRAINED_ENV: Environment = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone fetches what it lacks, with programs that its config names.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
};

function withSettings(env: Environment, settings: Setting[]): Environment {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  // Unlike `-c`, these can name a key that holds `=`.
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(first + settings.length) };
}

/** The one way in which the git tools run git. */
export class Git {
  private constructor(
    private readonly caller: Caller,
    private readonly file: string,
    private readonly entry: Entry,
  ) {}

  /** `entry` must hold none of the agent's own variables. */
  static async at({ launcher, env }: Entry, caller: Caller): Promise<Git> {
    const program = await findProgram(process.platform === 'win32' ? 'git.exe' : 'git', env, caller.workspace);
    if (!program) throw failure('git_missing', 'git is not installed, or is not on the PATH.');
    const variables = Object.fromEntries([
      ...Object.entries(env).filter(([name]) => !REDIRECTING.test(name)),
      ...Object.entries(caller.env).filter(
        (pair): pair is [string, string] => IDENTITY.test(pair[0]) && pair[1] !== null,
      ),
    ]);
    return new Git(caller, program.path, { launcher, env: variables }).with(PLAIN, { GIT_TERMINAL_PROMPT: '0' });
  }

  with(settings: Setting[], variables: Environment = {}): Git {
    const { launcher, env } = this.entry;
    return new Git(this.caller, this.file, { launcher, env: withSettings({ ...env, ...variables }, settings) });
  }

  /** A git that fetches nothing, takes no lock that it can do without, and finds no program in the workspace. */
  async restrained(): Promise<Git> {
    const folders: string[] = [];
    for (const folder of this.entry.env.PATH?.split(delimiter) ?? []) {
      if (!(await agentCanWrite(folder, this.caller.workspace))) folders.push(folder);
    }
    return this.with([], { ...RESTRAINED_ENV, PATH: folders.join(delimiter) });
  }

  async run(args: string[], { stdin, accept = [] }: RunOptions = {}): Promise<RunResult> {
    const { agentId, workspace, signal } = this.caller;
    const { launcher, env } = this.entry;
    const spec = { owner: agentId, file: this.file, args: ['--no-pager', ...args], cwd: workspace.root, env, stdin };
    const result = await run(launcher, { ...spec, brief: true }, { timeoutMs: TIMEOUT_MS, signal });
    if (result.timedOut) throw failure('timeout', `git ${args[0]} was stopped after ${TIMEOUT_MS / 60_000} minutes.`);
    if (result.exitCode === 0 || accept.includes(result.exitCode ?? -1)) return result;
    if (result.stderr.startsWith('fatal: not a git repository')) {
      throw failure('not_a_repository', 'The workspace is not in a git repository.');
    }
    const said = `${result.stdout}${result.stderr}`.trim().slice(-4000);
    throw failure(
      'git_failed',
      `git ${args[0]} failed: ${said || `it ended with ${result.exitCode ?? result.signal}`}`,
    );
  }

  /** The records that a command prints, each ended by a NUL. */
  async list(args: string[]): Promise<string[]> {
    const { stdout, truncated } = await this.run(args);
    if (truncated) throw failure('too_large', `git ${args[0]} lists more than 4 MiB here. Ask for less at a time.`);
    return stdout.split('\0').slice(0, -1);
  }
}
