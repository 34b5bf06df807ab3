import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../os/folders';

/** The parts of a workspace's repository that lie outside it. */
export interface OuterRepository {
  gitFolder: string;
  /** The top of the working tree, where the workspace is only a part of that. */
  top?: string;
}

function pathIn(file: string, prefix = ''): string {
  return realpathSync(resolve(dirname(file), readFileSync(file, 'utf8').replace(prefix, '').trim()));
}

/** A `.git` file could name any repository, so it counts only if that repository knows of it too. */
function gitFolderOf(top: string): string | undefined {
  const entry = join(top, '.git');
  const stats = lstatSync(entry);
  if (!stats.isFile()) return stats.isDirectory() ? entry : undefined;
  const named = pathIn(entry, 'gitdir:');
  const isWorktree = basename(dirname(named)) === 'worktrees' && pathIn(join(named, 'gitdir')) === entry;
  if (isWorktree) return dirname(dirname(named));
  const superproject = /^(.*?)\/\.git\/modules\//.exec(named)?.[1];
  return superproject && isWithin(superproject, top) ? named : undefined;
}

/** A repository that holds the whole home folder, as one of dotfiles does, is not the workspace's. */
export function outerRepository(workspace: string): OuterRepository | undefined {
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : homedir();
  for (let top = workspace; !isWithin(top, home) && top !== dirname(top); top = dirname(top)) {
    if (!existsSync(join(top, '.git'))) continue;
    try {
      const gitFolder = gitFolderOf(top);
      if (!gitFolder || isWithin(workspace, gitFolder)) return undefined;
      return { gitFolder, top: top === workspace ? undefined : top };
    } catch {
      // git will say what is wrong with it.
      return undefined;
    }
  }
  return undefined;
}
