import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { AppId } from '../../../shared/owner/apps';
import type { ConfigFormat, Table } from './format';
import { jsonFormat } from './json-format';
import { tomlFormat } from './toml-format';

export interface App {
  name: string;
  path: string;
  /** Exists once the app has run. */
  trace: string;
  format: ConfigFormat;
  /** What it needs in an entry besides the command. */
  extras: Table;
}

const CLAUDE_PACKAGE = 'Claude_pzs8sxrjxfjjc';
const TYPED = { type: 'stdio' };
// Codex passes on no others, and without these a Gangway that it starts could show no tray and no notification.
const DESKTOP_VARIABLES = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'XDG_RUNTIME_DIR', 'DBUS_SESSION_BUS_ADDRESS'];
const CODEX_EXTRAS = process.platform === 'linux' ? { env_vars: DESKTOP_VARIABLES } : {};

/** Where desktop apps keep their settings. */
function appData(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

/**
 * On Windows it now comes as an MSIX package. What that writes under AppData goes to a folder of the package's own, and
 * it reads the usual place only for a file that is not there.
 */
function claudeDesktopFile(): string {
  const usual = join(appData(), 'Claude', 'claude_desktop_config.json');
  if (process.platform !== 'win32') return usual;
  const local = process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  const packaged = join(local, 'Packages', CLAUDE_PACKAGE, 'LocalCache', 'Roaming', 'Claude', basename(usual));
  return [packaged, usual].find(existsSync) ?? (existsSync(dirname(packaged)) ? packaged : usual);
}

/** `shell` holds the variables of the owner's terminal, which is where the command-line apps are started. */
export function appOf(id: AppId, shell: NodeJS.ProcessEnv = process.env): App {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = shell;
  const app = (name: string, path: string, format: ConfigFormat, extras: Table, trace = dirname(path)): App => ({
    name,
    path,
    trace,
    format,
    extras,
  });
  switch (id) {
    case 'claude-desktop':
      return app('Claude Desktop', claudeDesktopFile(), jsonFormat('mcpServers'), {});
    case 'claude-code': {
      const path = join(CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
      return app('Claude Code', path, jsonFormat('mcpServers'), TYPED, path);
    }
    case 'codex':
      return app('Codex', join(CODEX_HOME || join(homedir(), '.codex'), 'config.toml'), tomlFormat, CODEX_EXTRAS);
    case 'cursor':
      return app('Cursor', join(homedir(), '.cursor', 'mcp.json'), jsonFormat('mcpServers'), TYPED);
    case 'vscode':
      return app('VS Code', join(appData(), 'Code', 'User', 'mcp.json'), jsonFormat('servers'), TYPED);
  }
}
