import { resolve } from 'node:path';
import { failure } from '../../../shared/rpc/errors';
import type { Place, Workspace } from '../../core/workspace';
import { systemText } from '../params';
import type { Git } from './runner';

export const ref = systemText(4096)
  .refine((text) => !text.startsWith('-'), 'must name a revision, not an option')
  .nullish()
  .transform((text) => text || 'HEAD')
  .describe('A commit, branch or tag, or REVISION:PATH for a file as it was. HEAD by default.');

export interface Revision {
  /** Empty for the index. */
  name: string;
  file?: Place;
}

/** Splits `REVISION:PATH` as git does, at the first colon outside braces. The path is relative to the workspace. */
export function readRevision(text: string, workspace: Workspace): Revision {
  // `:/words` is the latest commit whose message has them.
  if (text.startsWith(':/')) return { name: text };
  for (let at = 0, depth = 0; at < text.length; at++) {
    if (text[at] === '{') depth++;
    else if (text[at] === '}' && depth > 0) depth--;
    else if (text[at] === ':' && depth === 0) {
      return { name: text.slice(0, at), file: workspace.placeOf(resolve(workspace.root, text.slice(at + 1))) };
    }
  }
  return { name: text };
}

async function verify(git: Git, name: string, problem: string): Promise<string> {
  const { stdout, exitCode } = await git.run(['rev-parse', '--verify', '--quiet', '--end-of-options', name], {
    accept: [1],
  });
  if (exitCode !== 0) throw failure('not_found', problem);
  return stdout.trim();
}

/** The object's id. It is always reached through a commit: a bare file or folder id would have no path to judge. */
export async function objectOf(git: Git, { name, file }: Revision): Promise<string> {
  const problem = `No commit is called ${name}.`;
  const object = name && (await verify(git, name, problem));
  const commit = name && (await verify(git, `${object}^{commit}`, problem));
  return file ? verify(git, `${commit}:./${file.shown}`, `${file.shown} is not in ${name || 'the index'}.`) : object;
}
