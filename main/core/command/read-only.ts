import { resolve } from 'node:path';
import { errnoOf } from '../../os/errno';
import type { Environment } from '../../os/spawner/protocol';
import type { Workspace } from '../workspace';
import { PathJudge } from './paths';
import { agentCanWrite, findProgram } from './programs';
import { BUILTINS, PROGRAMS } from './readers';
import type { SimpleCommand } from './script';

/** Variables of the owner's that name code which bash or a program loads as it starts. */
const LOADED = ['BASH_ENV', 'LD_PRELOAD', 'LD_LIBRARY_PATH', 'DYLD_INSERT_LIBRARIES', 'DYLD_LIBRARY_PATH'];
/** Those that can change what a pattern matches. */
const GLOB_SETTINGS = ['BASH_ENV', 'BASHOPTS', 'GLOBIGNORE'];
/** Those that add options to a program. */
const SETTINGS: Record<string, string> = { cd: 'CDPATH', grep: 'GREP_OPTIONS', rg: 'RIPGREP_CONFIG_PATH' };
// Each `cd` that may not have happened doubles the folders that later commands could be in.
const MAX_FOLDERS = 8;

async function loadsAgentCode(env: Environment, workspace: Workspace): Promise<boolean> {
  for (const name of LOADED) {
    for (const path of env[name] ? env[name].split(':') : []) if (await agentCanWrite(path, workspace)) return true;
  }
  return false;
}

/** Goes through a script in order, keeping track of where it may be and whether files may have changed. */
class Reading {
  private readonly paths: PathJudge;
  private folders: string[];
  private filesChanged = false;

  constructor(
    cwd: string,
    private readonly env: Environment,
    private readonly workspace: Workspace,
  ) {
    this.paths = new PathJudge(workspace);
    this.folders = [cwd];
  }

  async onlyReads(command: SimpleCommand, rest: SimpleCommand[]): Promise<boolean> {
    const harmless = await this.judge(command, rest).catch((error: unknown) => {
      // What cannot be looked at is not proven.
      if (errnoOf(error) === undefined) throw error;
      return false;
    });
    this.filesChanged ||= !harmless;
    return harmless;
  }

  private async judge(command: SimpleCommand, rest: SimpleCommand[]): Promise<boolean> {
    const { env, workspace } = this;
    const { program, args, inputs } = command;
    if (env[`BASH_FUNC_${program}%%`] || env[SETTINGS[program] ?? '']) return false;
    if (program === 'cd') return this.enter(command, rest);
    const reading = (BUILTINS.get(program) ?? PROGRAMS.get(program))?.(args);
    if (!reading) return false;
    if (this.filesChanged && reading.paths.length + inputs.length > 0) return false;
    if (args.some(({ glob }) => glob) && GLOB_SETTINGS.some((name) => env[name])) return false;
    if (!BUILTINS.has(program) && (await findProgram(program, env, workspace))?.shadowed !== false) return false;
    for (const folder of this.folders) {
      for (const word of reading.paths) if (!(await this.paths.allows(word, folder, reading.sight))) return false;
      for (const text of inputs)
        if (!(await this.paths.allows({ text, glob: false }, folder, 'contents'))) return false;
    }
    return true;
  }

  private async enter(
    { args: [target, ...more], inputs, after }: SimpleCommand,
    rest: SimpleCommand[],
  ): Promise<boolean> {
    if (!target || target.glob || target.text.startsWith('-')) return false;
    if (more.length + inputs.length > 0 || this.filesChanged) return false;
    const entered: string[] = [];
    for (const folder of this.folders) {
      // Bash tidies `..` away before it follows links. Where both ways agree, it does not matter.
      const path = resolve(folder, target.text);
      if ((await this.paths.follow(target.text, folder))?.path !== path) return false;
      entered.push(path);
    }
    const restDependsOnIt =
      (after === ';' || after === '&&') &&
      rest.every((later, index) => later.after === '&&' || (later.after === '|' && index > 0));
    this.folders = restDependsOnIt ? entered : [...new Set([...this.folders, ...entered])];
    return this.folders.length <= MAX_FOLDERS;
  }
}

/** The commands of a script that are not proven to change nothing and to read only open workspace files. */
export async function unprovenCommands(
  script: SimpleCommand[],
  cwd: string,
  env: Environment,
  workspace: Workspace,
): Promise<SimpleCommand[]> {
  if (await loadsAgentCode(env, workspace)) return script;
  const reading = new Reading(cwd, env, workspace);
  const unproven: SimpleCommand[] = [];
  for (const [index, command] of script.entries()) {
    if (!(await reading.onlyReads(command, script.slice(index + 1)))) unproven.push(command);
  }
  return unproven;
}
