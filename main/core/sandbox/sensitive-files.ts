import { dirname } from 'node:path';
import type { Kind, LiveTree } from '../../os/tree/live-tree';
import { isSecretFile, runsLater } from '../file-kinds';

/** `git` is what git obeys: a `.git` itself, and the settings and hooks in one. Commands may change the rest of it. */
export type Sensitivity = 'secret' | 'git' | 'runs-later';

// Installed packages bring their own certificates and editor settings, which are neither the owner's nor obeyed.
const PACKAGES = /(^|\/)(site-packages|dist-packages|vendor\/bundle)\//;
const IN_GIT = /(^|\/)\.git(\/|$)/i;
const GIT_SETTINGS =
  /(^|\/)\.git(\/((modules\/(?!.*\/refs\/).+|worktrees\/[^/]+)\/)?(config|config\.worktree|commondir|hooks(\/[^/]+)?))?$/i;
const GIT_INDEX = /(^|\/)\.git\/((modules|worktrees)\/.+\/)?index$/i;

/** `inner` is the path below the watched folder. Of a folder that runs later, only the folder itself counts. */
export function sensitivityOf(path: string, inner: string, kind: Kind): Sensitivity | undefined {
  if (IN_GIT.test(inner)) return GIT_SETTINGS.test(inner) ? 'git' : undefined;
  if (kind !== 'dir' && isSecretFile(path)) return PACKAGES.test(inner) ? undefined : 'secret';
  // A link named .vscode brings a tasks.json along from wherever it leads.
  const obeyed = runsLater(path, inner) || (kind === 'other' && /(^|\/)\.vscode$/i.test(inner));
  return obeyed && !runsLater(dirname(path), dirname(inner)) && !PACKAGES.test(inner) ? 'runs-later' : undefined;
}

/** The paths in one folder that a sandbox must cover, kept current by the folder's live tree. */
export class SensitiveFiles {
  readonly paths = new Map<string, Sensitivity>();
  /** Rises whenever one of them may have changed. */
  revision = 0;
  /** Rises whenever what git has staged may have changed, which decides what stands in for a secret file. */
  stagings = 0;
  readonly listeners = new Set<() => void>();

  constructor(
    readonly tree: LiveTree,
    isGitFolder: boolean,
  ) {
    const prefix = isGitFolder ? '.git/' : '';
    tree.listen((path, kind) => {
      const inner = prefix + path.slice(tree.root.length + 1);
      const sensitivity = kind && sensitivityOf(path, inner, kind);
      if (sensitivity) this.paths.set(path, sensitivity);
      else if (GIT_INDEX.test(inner)) this.stagings++;
      else if (!this.paths.delete(path)) return;
      this.revision++;
      for (const listener of this.listeners) listener();
    });
  }
}
