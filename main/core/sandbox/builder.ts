import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '../../os/folders';
import type { Backend } from '../../os/sandbox/cell';
import type { Environment } from '../../os/spawner/protocol';
import type { Caller } from '../caller';
import { outerRepository } from '../outer-repository';
import type { GuardedFolder } from './guard';
import { HeldFiles } from './held-files';
import type { SandboxParts } from './parts';
import { Sandbox } from './sandbox';
import { SensitiveFiles } from './sensitive-files';

/** Makes sandboxes, and holds what they share. Loaded at the first command. */
export class Builder {
  readonly held: HeldFiles;
  private readonly watched = new Map<string, SensitiveFiles>();
  private readonly runningFolder: string;

  constructor(private readonly parts: SandboxParts) {
    this.held = new HeldFiles(parts);
    parts.trees.onForget((root) => this.watched.delete(root));
    const folder = join(parts.dataFolder, 'sandbox');
    this.runningFolder = join(folder, randomUUID());
    mkdirSync(folder, { recursive: true });
    // All but the caches of paired agents was left by an earlier run.
    for (const name of readdirSync(folder)) {
      if (name in parts.events.state.agents) continue;
      const stale = join(folder, randomUUID());
      renameSync(join(folder, name), stale);
      rm(stale, { recursive: true }).catch(() => {});
    }
  }

  build(backend: Backend, caller: Caller, ownerEnv: Environment): Sandbox {
    const { parts, held, runningFolder } = this;
    const { root, homes } = caller.workspace;
    const writable = caller.permissions.allowWrite;
    const folders = homes.map((path) => this.guarded(path, writable));
    const outer = caller.isolated ? undefined : outerRepository(root);
    const isMissing = (path: string): boolean => !homes.some((home) => isWithin(home, path));
    if (outer && isMissing(outer.gitFolder)) folders.push(this.guarded(outer.gitFolder, writable, true));
    // Without the rest of the working tree, git would take all of it for deleted, and commit that.
    if (outer?.top && isMissing(outer.top)) folders.push(this.guarded(outer.top, false));
    const cache = join(parts.dataFolder, 'sandbox', caller.agentId);
    return new Sandbox({ parts, backend, held, folders, ownerEnv, cache, runningFolder }, caller);
  }

  private guarded(path: string, writable: boolean, isGitFolder = false): GuardedFolder {
    const files = this.watched.get(path) ?? new SensitiveFiles(this.parts.trees.of(path), isGitFolder);
    this.watched.set(path, files);
    return { files, writable };
  }
}
