import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '../folders';
import type { Environment } from '../spawner/protocol';

// Below the home folder. Version managers whose shims reach all over their own folder, and which keep no logins there.
const MANAGERS = `.nvm .pyenv .rbenv .nodenv .goenv .rvm .asdf .volta .fnm .rustup .sdkman .ghcup .opam .bun/bin .deno/bin .cargo/env
  .nix-profile .linuxbrew .oh-my-zsh .local/lib .local/pipx .local/share/pipx .local/share/mise .local/share/fnm .local/share/uv/python .local/share/uv/tools`;
const RC_FILES =
  '.profile .bashrc .bash_profile .bash_login .bash_aliases .inputrc .zshenv .zprofile .zshrc .zlogin .config/fish/config.fish .tool-versions .config/mise/config.toml';
const HOME_VARIABLES = 'NVM_DIR PYENV_ROOT RUSTUP_HOME ASDF_DATA_DIR JAVA_HOME GOROOT';
// What programs in `bin` load from beside it. Not the whole parent, which may be a project or hold a login.
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg'];
// Their links stay within the system, and there are thousands.
const SYSTEM_BIN = /^(\/usr)?\/s?bin$/;

function withNeighbours(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  if (basename(folder) !== 'bin' || prefix === home || prefix === join(home, '.local')) return [folder];
  return [folder, ...BESIDE_BIN.map((name) => join(prefix, name))];
}

function linkTargets(folder: string): string[] {
  try {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.map(({ name }) => resolve(realpathSync(folder), readlinkSync(join(folder, name))));
  } catch {
    // PATH often names folders that are gone.
    return [];
  }
}

/**
 * What the owner's tools and shell need to read outside the workspace. `env` is the owner's, never an agent's.
 * Nothing is taken from below `given`, where a command could have put a link to anywhere.
 */
export function toolchainPaths(env: Environment, home: string, given: string[]): string[] {
  const isGiven = (path: string): boolean => given.some((folder) => isWithin(folder, path));
  const isUsable = (path: string): boolean =>
    isAbsolute(path) && !isGiven(path) && existsSync(path) && !isGiven(realpathSync(path));
  const onPath = (env.PATH ?? '').split(delimiter).filter((folder) => isUsable(folder) && !SYSTEM_BIN.test(folder));
  const linked = onPath
    .flatMap(linkTargets)
    .flatMap((target) => (basename(dirname(target)) === 'bin' ? withNeighbours(dirname(target), home) : [target]));
  const candidates = [
    ...`${MANAGERS} ${RC_FILES}`.split(/\s+/).map((name) => join(home, name)),
    ...HOME_VARIABLES.split(' ').flatMap((name) => env[name] ?? []),
    ...onPath.flatMap((folder) => withNeighbours(resolve(folder), home)),
    ...linked,
  ];
  const isTooWide = (path: string): boolean => isWithin(path, home) || /^(\/private)?(\/var)?\/(tmp|run)$/.test(path);
  return [...new Set(candidates)]
    .filter((path) => isUsable(path) && !isTooWide(realpathSync(path)))
    .flatMap((path) => [resolve(path), realpathSync(path)]);
}
