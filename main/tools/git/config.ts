import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isProgram } from '../../core/command/programs';
import type { Workspace } from '../../core/workspace';
import { diskAt } from '../../os/disk';
import type { Git, Setting } from './runner';

export type Verb = 'add' | 'commit';

interface ConfigEntry {
  key: string;
  value: string;
  /** It comes from the repository, not from the owner's own settings. */
  local: boolean;
}

const MAX_PLAIN_CONFIG_BYTES = 1024 * 1024;
const FILTER = /^(filter\..*)\.(clean|smudge|process)$/s;
const SIGNER = /^gpg\.(.*\.)?(program|defaultkeycommand)$/s;
const HOOK_COMMAND = /^hook\..*\.command$/s;
const HOOKS: Record<Verb, string[]> = {
  add: ['post-index-change'],
  commit: [
    'pre-commit',
    'prepare-commit-msg',
    'commit-msg',
    'post-commit',
    'post-index-change',
    'reference-transaction',
  ],
};

export const NO_HOOKS: Setting = ['core.hooksPath', '/dev/null'];
/** A log format can ask for signatures to be checked. */
export const NO_SIGNERS: Setting[] = ['', 'openpgp.', 'x509.', 'ssh.'].map((kind) => [`gpg.${kind}program`, '']);

/** Saves starting git for most repositories: their config neither mentions a filter nor draws on another file. */
export async function plainlyHasNoFilters(gitFolder: string): Promise<boolean> {
  const path = join(gitFolder, 'config');
  const [stats] = await diskAt(path).lstatEach([path]);
  if (!stats?.isFile() || stats.size > MAX_PLAIN_CONFIG_BYTES) return false;
  return !/filter|include|lfs|worktreeconfig/i.test(await readFile(path, 'latin1'));
}

/** What a repository's configuration would have git run. */
export class Config {
  private constructor(private readonly entries: ConfigEntry[]) {}

  static async read(git: Git): Promise<Config> {
    const records = await git.list(['config', '--list', '--show-scope', '-z']);
    const entries: ConfigEntry[] = [];
    for (let at = 0; at < records.length; at += 2) {
      const [key = '', ...lines] = records[at + 1]?.split('\n') ?? [];
      // A key with no value at all is true.
      const value = lines.length > 0 ? lines.join('\n') : 'true';
      entries.push({ key, value, local: records[at] === 'local' || records[at] === 'worktree' });
    }
    // Such a key could not be spelled again to switch it off.
    if (entries.some(({ key }) => FILTER.test(key) && key.includes('\uFFFD'))) {
      throw new Error("A filter in the repository's config has a name that is not UTF-8.");
    }
    return new Config(entries);
  }

  get signsCommits(): boolean {
    const value = this.entries.findLast(({ key }) => key === 'commit.gpgsign')?.value ?? '';
    return !['', 'false', 'no', 'off', '0'].includes(value.toLowerCase());
  }

  /** Settings that switch off the repository's own filters. The owner's, such as Git LFS, stay on. */
  get withoutFilters(): Setting[] {
    return this.filters.flatMap(({ key }): Setting[] => [
      [key, ''],
      [key.replace(FILTER, '$1.required'), 'false'],
    ]);
  }

  /** The hooks and configured commands that `verb` may run, in words for the owner. */
  async programsFor(verb: Verb, git: Git, workspace: Workspace): Promise<string[]> {
    const { stdout } = await git.run(['rev-parse', '--git-path', 'hooks']);
    const programs: string[] = [];
    for (const name of HOOKS[verb]) {
      const path = resolve(workspace.root, stdout.slice(0, -1), name);
      if (await isProgram(path)) programs.push(workspace.placeOf(path).shown);
    }
    const signs = verb === 'commit' && this.signsCommits;
    const configured = this.entries.filter(
      ({ key, local }) => HOOK_COMMAND.test(key) || (signs && local && SIGNER.test(key)),
    );
    const cleaners = this.filters.filter(({ key }) => !key.endsWith('.smudge'));
    return [...programs, ...[...configured, ...cleaners].map(({ key, value }) => `${key}=${value}`)];
  }

  private get filters(): ConfigEntry[] {
    // Git LFS in turn runs the extensions that a repository names.
    const extended = this.entries.some(({ key, local }) => local && key.startsWith('lfs.extension.'));
    return this.entries.filter(({ key, value, local }) => (local || extended) && value !== '' && FILTER.test(key));
  }
}
