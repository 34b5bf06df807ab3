import { homedir } from 'node:os';
import { basename, relative, sep } from 'node:path';
import { isWithin } from '../../os/folders';
import type { Workspace } from '../workspace';
import { withSyntax } from './syntax';
import { readWord } from './word';

const WORD_TYPES = ['word', 'string', 'raw_string', 'concatenation'];
// What may follow a path in a command line without making its last name a longer one.
const PATH_ENDS = '/\\ \t\r\n"\'`;&|<>(),:*';

function mentions(text: string, path: string): boolean {
  for (let at = text.indexOf(path); at >= 0; at = text.indexOf(path, at + 1)) {
    if (PATH_ENDS.includes(text.charAt(at + path.length))) return true;
  }
  return false;
}

function spellingsOf(folder: string): string[] {
  if (!isWithin(homedir(), folder)) return [folder];
  const below = sep + relative(homedir(), folder);
  return [folder, ...['~', '$HOME', '${HOME}', '$HOME"', '${HOME}"'].map((home) => home + below)];
}

/** Whether a command spells out a path in the data folder, even inside a script for some other program. */
export async function namesDataFolder(text: string, cwd: string, workspace: Workspace): Promise<boolean> {
  const name = basename(workspace.dataFolder);
  // Most commands end here. Escapes are left out, since the name may hold a space.
  if (!text.replaceAll('\\', '').includes(name)) return false;
  const spellings = spellingsOf(workspace.dataFolder);
  const plainText = text.replaceAll('\\ ', ' ');
  if (spellings.some((path) => mentions(plainText, path))) return true;
  const sources = await withSyntax(text, (root) => root.descendantsOfType(WORD_TYPES).map((node) => node.text));
  for (const source of new Set(sources)) {
    const word = readWord(source)?.text ?? source.replaceAll('"', '');
    if (!word.includes(name)) continue;
    const place = await workspace.locate(word.slice(word.indexOf('=') + 1), { from: cwd }).catch(() => null);
    if (place?.area === 'private') return true;
  }
  return false;
}
