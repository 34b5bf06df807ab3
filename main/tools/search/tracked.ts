import type { Caller } from '../../core/caller';
import { stampOf } from '../../core/undo/version';
import { diskAt } from '../../os/disk';
import type { LiveTree } from '../../os/tree/live-tree';
import type { Services } from '../services';

interface Listing {
  index: string;
  stamp: string | undefined;
  paths: Set<string>;
}

// By a workspace's tree, so as to be forgotten with it.
const listings = new WeakMap<LiveTree, Listing>();

const NOTHING: ReadonlySet<string> = new Set();

async function stampAt(index: string): Promise<string | undefined> {
  const [stats] = await diskAt(index).lstatEach([index]);
  return stats && stampOf(stats);
}

async function list(caller: Caller, services: Services): Promise<Listing> {
  const { survey } = await import('../git/repository');
  const git = await (await survey(caller, services)).git();
  const index = (await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'index'])).stdout.trimEnd();
  const stamp = await stampAt(index);
  const { stdout, truncated } = await git.run(['ls-files', '-z']);
  const paths = new Set<string>();
  for (let path of truncated ? [] : stdout.split('\0'))
    for (; path && !paths.has(path); path = path.slice(0, Math.max(path.lastIndexOf('/'), 0))) paths.add(path);
  return { index, stamp, paths };
}

/** What git tracks, and the folders on the way there, relative to the workspace. Nothing where git cannot say. */
export async function trackedPaths(caller: Caller, services: Services): Promise<ReadonlySet<string>> {
  const tree = services.trees.of(caller.workspace.root);
  const known = listings.get(tree);
  if (known && known.stamp === (await stampAt(known.index))) return known.paths;
  const listing = await list(caller, services).catch(() => undefined);
  if (listing) listings.set(tree, listing);
  return listing?.paths ?? NOTHING;
}
