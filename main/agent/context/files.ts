import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { textOf } from '../../core/text/encoding';
import type { Workspace } from '../../core/workspace';
import { withFile } from '../../os/open-file';

/** The names in a folder, or none if it cannot be listed. */
export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).then(
    (names) => names.sort(),
    () => [],
  );
}

/** The path of the first of these files that `folder` has, in any letter case. */
export async function findIn(folder: string, ...wanted: string[]): Promise<string | undefined> {
  const names = await namesIn(folder);
  const [found] = wanted.flatMap((one) => names.filter((name) => name.toLowerCase() === one.toLowerCase()));
  return found && join(folder, found);
}

/**
 * The start of a file that goes to the model without the agent having asked. A cloned repository could link
 * such a file to a secret one or to one elsewhere, so those give undefined, as a missing file does.
 */
export async function readContext(workspace: Workspace, path: string, maxChars: number): Promise<string | undefined> {
  try {
    const place = await workspace.locate(path);
    if (place.area !== 'workspace' || place.secret) return undefined;
    const bytes = await withFile(place.path, (file) => file.read(0, Math.min(file.stats.size, 4 * (maxChars + 1))));
    const text = textOf(bytes).replaceAll('\r\n', '\n');
    return text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}\n[The file goes on]` : text;
  } catch {
    return undefined;
  }
}
