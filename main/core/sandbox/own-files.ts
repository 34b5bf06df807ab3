import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Launcher } from '../../os/launcher';
import { withFile } from '../../os/open-file';
import { run } from '../../os/run';
import type { Environment } from '../../os/spawner/protocol';
import { systemProgram } from '../../os/system-program';
import { carriedSettings, ignorePattern, parseSettings } from './git-settings';

// A comment, so that programs which load a .env carry on without its values.
export const HIDDEN_TEXT = "# Gangway's sandbox hides this secret file. To ask the owner for it, call fs.read.\n";
const HIDDEN_FILE = 'hidden';
const MAX_FILE_BYTES = 1024 * 1024;
// Reading a repository from out here must run nothing that its settings name.
const INERT = ['-c', 'core.fsmonitor=false', '-c', 'protocol.allow=never'];

/** Empty if it cannot be read. */
export function readSmallFile(path: string): Promise<string> {
  return withFile(path, (file) => file.read(0, MAX_FILE_BYTES)).then(String, () => '');
}

/** The files that are made for one sandbox: git's and npm's settings, and what is shown in place of secrets. */
export class OwnFiles {
  private ownerIgnores = '';

  constructor(
    readonly folder: string,
    private readonly launcher: Launcher,
    private readonly ownerEnv: Environment,
  ) {
    mkdirSync(folder, { recursive: true });
    this.write(HIDDEN_FILE, HIDDEN_TEXT);
  }

  /** `seenAt` is this folder's path in the sandbox. Gives the variables that lead programs to the files. */
  async carrySettings(workspace: string, home: string, seenAt: string): Promise<Environment> {
    const settings = parseSettings((await this.git(workspace, 'config', '--global', '--includes', '-lz')) ?? '');
    const named = settings.findLast(([name]) => name === 'core.excludesfile')?.[1].replace(/^~/, () => home);
    const usual = join(this.ownerEnv.XDG_CONFIG_HOME ?? join(home, '.config'), 'git/ignore');
    this.ownerIgnores = await readSmallFile(named ?? usual);
    this.write('gitconfig', carriedSettings(settings, join(seenAt, 'gitignore')));
    const registries = (await readSmallFile(join(home, '.npmrc'))).match(/^(@[\w.-]+:)?registry\s*=[^@\n]*$/gm) ?? [];
    this.write('npmrc', registries.join('\n'));
    return { GIT_CONFIG_GLOBAL: join(seenAt, 'gitconfig'), npm_config_userconfig: join(seenAt, 'npmrc') };
  }

  /** Keeps `git add -A` from staging what stands in for these files. */
  ignore(hidden: string[]): void {
    this.write('gitignore', [this.ownerIgnores, ...hidden.map((path) => ignorePattern(basename(path))), ''].join('\n'));
  }

  /**
   * The name of the file to show in place of a secret one. One that git tracks is shown as git has it, since history
   * gives that away already and anything else would be staged. That takes no stand-in until the owner edits it.
   */
  async standInFor(path: string): Promise<{ standIn: string | undefined; tracked: boolean }> {
    const staged = await this.git(dirname(path), 'cat-file', 'blob', `:./${basename(path)}`);
    if (staged === undefined) return { standIn: HIDDEN_FILE, tracked: false };
    if (staged === (await readSmallFile(path))) return { standIn: undefined, tracked: true };
    const standIn = randomUUID();
    this.write(standIn, staged);
    return { standIn, tracked: true };
  }

  private write(name: string, text: string): void {
    writeFileSync(join(this.folder, name), text);
  }

  private async git(cwd: string, ...args: string[]): Promise<string | undefined> {
    const program = systemProgram({ file: 'git', args: [...INERT, ...args] });
    const { HOME = '', XDG_CONFIG_HOME = '', GIT_CONFIG_GLOBAL } = this.ownerEnv;
    const env = { ...program.env, HOME, XDG_CONFIG_HOME, ...(GIT_CONFIG_GLOBAL && { GIT_CONFIG_GLOBAL }) };
    const result = await run(this.launcher, { ...program, cwd, env }, { timeoutMs: 10_000 }).catch(() => undefined);
    return result?.exitCode === 0 ? result.stdout : undefined;
  }
}
