import fs from 'node:fs';
import { join } from 'node:path';

/** Everything below a folder, with modes, contents and link targets, for comparing byte for byte. */
export function snapshot(folder, inner = '', all = {}) {
  for (const name of fs.readdirSync(join(folder, inner))) {
    const path = join(inner, name);
    const stats = fs.lstatSync(join(folder, path));
    const mode = stats.mode.toString(8);
    if (stats.isSymbolicLink()) all[path] = `-> ${fs.readlinkSync(join(folder, path))}`;
    else all[path] = stats.isFile() ? `${mode} ${fs.readFileSync(join(folder, path), 'latin1')}` : mode;
    if (stats.isDirectory()) snapshot(folder, path, all);
  }
  return all;
}
