import { builtFile, isWithin } from '../os/folders';

// Matched without regard to case, since most desktop disks ignore it.
const ENV_FILE = /^(\.env([.-].*)?|.+\.env|\.dev\.vars)$/i;
const TEMPLATE = /(^|[.-])(example|sample|template|dist|defaults|schema)([.-]|$)/i;
const KEY_FILE = /^(id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|.+\.(pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx))$/i;
const LOGIN_FILE = /^(\.netrc|_netrc|\.pgpass|\.pypirc|\.git-credentials|\.htpasswd|\.?credentials\.json)$/i;
const SECRET_PATH =
  /[\\/](\.(ssh|gnupg|aws)[\\/].*|\.kube[\\/]config|\.docker[\\/]config\.json|\.codex[\\/]auth\.json)$/i;

/** Folders whose files other programs obey: git, editors, coding agents, the desktop. */
const RUN_FOLDERS =
  '.git .githooks .husky .idea .zed .devcontainer .claude .codex .cursor .gemini .co .ssh .config/autostart .config/systemd .config/fish .config/git Library/LaunchAgents';
const RUN_FILES = `.envrc .mcp.json .gitconfig .pre-commit-config.yaml lefthook.yml .lefthook.yml opencode.json mise.toml .mise.toml
  .vscode/tasks.json .vscode/settings.json .vscode/launch.json .vscode/mcp.json .exrc .nvim.lua .vimrc .dir-locals.el
  .profile .bashrc .bash_profile .bash_login .bash_logout .zshenv .zshrc .zprofile .zlogin`;

function anyOf(names: string): string {
  return names.split(/\s+/).join('|').replaceAll('.', '\\.').replaceAll('/', '[\\\\/]');
}

// Windows drops dots and spaces from the end of a name, so `.git.` is `.git` there.
const RUNS_LATER = new RegExp(
  `(^|[\\\\/])((${anyOf(RUN_FOLDERS)})[. ]*([\\\\/]|$)|(${anyOf(RUN_FILES)}|[^\\\\/]*\\.code-workspace)[. ]*$)`,
  'i',
);

const BUILT = builtFile();

function nameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** A file of `NAME=value` lines that holds real values, not a template. */
export function isEnvFile(path: string): boolean {
  const name = nameOf(path);
  return ENV_FILE.test(name) && !TEMPLATE.test(name);
}

/** Judged by name alone, so that deciding never needs the contents. */
export function isSecretFile(path: string): boolean {
  const name = nameOf(path);
  return isEnvFile(name) || KEY_FILE.test(name) || LOGIN_FILE.test(name) || SECRET_PATH.test(path);
}

/**
 * Whether some program will run what is written here, with the owner's whole account and nobody asking.
 * `inner` is the part of `path` below the agent's folder, which may itself lie under one of these names.
 */
export function runsLater(path: string, inner: string): boolean {
  return RUNS_LATER.test(inner) || isWithin(BUILT, path);
}
