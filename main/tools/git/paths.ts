import { join } from 'node:path';
import { invalidParam } from '../../../shared/rpc/errors';
import type { Place, Workspace } from '../../core/workspace';
import { diskAt } from '../../os/disk';
import { isWithin } from '../../os/folders';

/** A link stands for itself, as it does to git. A place outside the workspace is left for the policy to refuse. */
export async function locate(workspace: Workspace, param: string, named: string): Promise<Place> {
  const place = await workspace.locate(named, { follow: false });
  if (place.area === 'workspace' && !isWithin(workspace.root, place.path)) {
    throw invalidParam(param, 'the git methods work in the workspace itself, not in its added folders');
  }
  return place;
}

/** Pathspecs for these places. One that names no file may be a pattern, but none can reach above the workspace. */
export async function pathspecsFor(workspace: Workspace, places: Place[] = []): Promise<string[]> {
  const found = await diskAt(workspace.root).lstatEach(places.map(({ path }) => path));
  const specs = places.map(({ shown }, index) => (found[index] ? `:(literal)${shown}` : `./${shown}`));
  const dataFolder = workspace.dataFolderBelow(workspace.root);
  return [...(specs.length > 0 ? specs : ['.']), ...(dataFolder ? [excluding(dataFolder)] : [])];
}

export function excluding(path: string): string {
  return `:(exclude,literal)${path}`;
}

/** The secret files among `paths`, but for those that the call named and so had to ask for. */
export function withheldAmong(paths: string[], named: Place[], workspace: Workspace): string[] {
  const allowed = new Set(named.map(({ shown }) => shown));
  return [...new Set(paths)].filter(
    (path) => !allowed.has(path) && workspace.placeOf(join(workspace.root, path)).secret,
  );
}
