import { join } from 'node:path';
import type { Caller } from '../../core/caller';
import { literalPattern } from '../../core/text/glob';
import type { LiveTree } from '../../os/tree/live-tree';
import { type Visitor, walk } from '../../os/walk';
import type { Services } from '../services';
import { ignoresBelow, SKIPPED_FOLDERS } from './common';
import type { Ignores } from './ignores';

interface Survey {
  /** The tree's, from before the walk. */
  outline: number;
  ignores: Ignores;
  named: string[];
  globs: string[];
}

// Windows takes 32,767 on a command line. The matches in further folders are dropped as they come.
const MAX_SKIP_CHARS = 16_000;
const MAX_KEPT = 8;

// By a workspace's tree, so as to be forgotten with it, and then by folder. The walk can take longer than the search.
const surveys = new WeakMap<LiveTree, Map<string, Survey>>();

function keep(tree: LiveTree, folder: string, survey: Survey): void {
  const others = [...(surveys.get(tree) ?? [])].filter(
    ([other, { outline, ignores }]) =>
      other !== folder && outline === tree.outline && ignores.tracked === survey.ignores.tracked,
  );
  surveys.set(tree, new Map([...others.slice(1 - MAX_KEPT), [folder, survey]]));
}

/**
 * Reads the rules, and gives globs that keep ripgrep out of the ignored folders. Its own reading of them would follow
 * links out of the workspace, and would not say what it left out.
 */
export async function surveyIgnores(folder: string, caller: Caller, services: Services): Promise<[Ignores, string[]]> {
  const { workspace, signal } = caller;
  const ignores = await ignoresBelow(folder, caller, services);
  const tree = await services.trees.current(workspace.root);
  const outline = tree?.outline ?? 0;
  const earlier = tree && surveys.get(tree)?.get(folder);
  if (earlier?.outline === outline && (await ignores.takeOver(earlier.ignores))) {
    ignores.named.push(...earlier.named);
    return [ignores, [...earlier.globs]];
  }

  const closed = workspace.dataFolderBelow(folder);
  const globs: string[] = [];
  let chars = 0;
  let isWatched = tree?.covers(folder);
  const visit: Visitor = (entry, inner) => {
    if (!entry.isDirectory() || SKIPPED_FOLDERS.includes(entry.name) || inner + entry.name === closed) return 'pass';
    const path = `${inner}${entry.name}/`;
    if (!ignores.leavesOut(path)) {
      isWatched &&= tree?.covers(join(folder, inner, entry.name));
      return 'enter';
    }
    const glob = `/${literalPattern(path)}`;
    if ((chars += `--glob=!${glob} `.length) <= MAX_SKIP_CHARS) globs.push(glob);
    return 'pass';
  };
  await walk(folder, visit, { signal, tree, onFolder: ignores.enter, onlyFiles: ['.git', '.gitignore'] });
  if (tree && isWatched) keep(tree, folder, { outline, ignores, named: [...ignores.named], globs });
  return [ignores, [...globs]];
}
