import { basename, dirname, resolve } from 'node:path';

// Who the owner is and how they like to work. Not credentials, URL rewrites or signing, which needs their keys.
const CARRIED =
  /^(user\.(name|email)|(author|committer|alias|init|pull|push|fetch|rebase|color|advice|safe|log|status|branch)\.[^.]+|core\.(autocrlf|eol|safecrlf|quotepath|whitespace)|merge\.(ff|conflictstyle)|filter\.lfs\.[a-z]+)$/;

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** From what `git config --list -z` prints. A name without a value is true. */
export function parseSettings(listing: string): [name: string, value: string][] {
  return listing
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [name = '', ...lines] = entry.split('\n');
      return [name, lines.length > 0 ? lines.join('\n') : 'true'];
    });
}

/** The global git configuration that a sandbox gets in place of the owner's. */
export function carriedSettings(settings: [string, string][], excludesFile: string): string {
  const carried = settings.filter(([name]) => CARRIED.test(name) && name !== 'init.templatedir');
  return [...carried, ['core.excludesfile', excludesFile] as const]
    .map(([name, value]) => {
      const [section, ...rest] = name.split('.');
      const key = rest.pop();
      return `[${section}${rest.map((part) => ` ${quoted(part)}`).join('')}]\n\t${key} = ${quoted(value)}\n`;
    })
    .join('');
}

export function ignorePattern(name: string): string {
  return name.replace(/[\\*?[\]!# ]/g, '\\$&').replaceAll('\n', '?');
}

// What init, clone, remote add and the like write. One plain line each: a continued line could hide another setting.
const HARMLESS_SECTION = /^\[(core|user|init|pull|push|lfs|extensions|(remote|branch|submodule) "[^"\\]*")\]$/i;
const HARMLESS_SETTING =
  /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|sparsecheckout(cone)?|name|email|defaultbranch|default|rebase|ff|objectformat|refstorage|worktreeconfig|url|fetch|tagopt|promisor|partialclonefilter|remote|merge|active)\s*=(?!.*::)[^\\]*$/i;

/** Whether git would run nothing on account of this file of a `.git`, which a command has made. */
export function isHarmlessGitFile(path: string, read: () => string): boolean {
  const name = basename(path);
  if (basename(dirname(path)) === 'hooks') return name.endsWith('.sample');
  if (name === 'commondir') return basename(dirname(dirname(path))) === 'worktrees' && read().trim() === '../..';
  if (name === '.git') {
    const named = /^gitdir: (.+)\n?$/.exec(read())?.[1] ?? '';
    return /\/\.git\/(worktrees\/[^/]+|modules\/(?!.*\/refs\/).+)$/.test(resolve(dirname(path), named));
  }
  return read()
    .split('\n')
    .map((line) => line.trim())
    .every((line) => line === '' || HARMLESS_SECTION.test(line) || HARMLESS_SETTING.test(line));
}
