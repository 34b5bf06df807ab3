import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { failure, refusal } from '../../../shared/rpc/errors';
import type { Workspace } from '../../core/workspace';
import { diskAt } from '../../os/disk';
import { isWithin } from '../../os/folders';
import type { Environment } from '../../os/spawner/protocol';
import type { Git } from './runner';

/** How the workspace sits in its repository. */
export interface Layout {
  /** What git puts before the workspace's paths: empty, unless the workspace is a subfolder. */
  prefix: string;
  /** The whole repository lies in the workspace. */
  contained: boolean;
  /** Where its config is. */
  commonFolder: string;
  /** Variables that hold git to this layout, whatever the repository's config says by then. */
  pins: Environment;
}

/** Whether a repository elsewhere says itself that `top` is its checkout. A `.git` file can point anywhere. */
async function claims(git: Git, gitFolder: string, commonFolder: string, top: string): Promise<boolean> {
  if (gitFolder === commonFolder) {
    if (gitFolder === join(top, '.git')) return true;
    // A submodule.
    const { stdout } = await git.run(['config', '--local', 'core.worktree'], { accept: [1] });
    return stdout !== '' && resolve(gitFolder, stdout.trimEnd()) === top;
  }
  if (dirname(gitFolder) !== join(commonFolder, 'worktrees')) return false;
  const backLink = await readFile(join(gitFolder, 'gitdir'), 'utf8').catch(() => '');
  return resolve(gitFolder, backLink.trimEnd()) === join(top, '.git');
}

export async function findLayout(getGit: () => Promise<Git>, workspace: Workspace): Promise<Layout> {
  const { root } = workspace;
  const paths = ['.git', '.git/HEAD', '.git/commondir'].map((name) => join(root, name));
  const [folder, head, borrowed] = await diskAt(root).lstatEach(paths);
  // The usual case is known without starting git.
  if (folder?.isDirectory() && head && !borrowed) {
    return {
      prefix: '',
      contained: true,
      commonFolder: join(root, '.git'),
      pins: { GIT_WORK_TREE: root, GIT_CEILING_DIRECTORIES: dirname(root) },
    };
  }
  const git = await getGit();
  const questions = ['--show-toplevel', '--git-dir', '--git-common-dir', '--show-prefix'];
  const [top = '', gitFolder = '', commonFolder = '', prefix = ''] = (
    await git.run(['rev-parse', '--path-format=absolute', ...questions])
  ).stdout.split('\n');
  if (!isWithin(resolve(top), root))
    throw failure('not_a_repository', "The workspace is not in its repository's checkout.");
  const contained = [top, gitFolder, commonFolder].every(
    (path) => workspace.placeOf(resolve(path)).area === 'workspace',
  );
  if (!contained && !(await claims(git, resolve(gitFolder), resolve(commonFolder), resolve(top)))) {
    throw refusal(
      'outside_workspace',
      "The workspace's .git leads to a repository elsewhere, which does not list it as a worktree. The owner can run `git worktree repair`, or add that folder under Permissions.",
    );
  }
  return { prefix, contained, commonFolder, pins: { GIT_DIR: gitFolder, GIT_WORK_TREE: top } };
}
