import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { AppId } from '../../../shared/owner/apps';
import type { ConfigFormat } from './format';
import { jsonFormat } from './json-format';
import { tomlFormat } from './toml-format';

export interface App {
  name: string;
  path: string;
  /** Exists once the app has run. */
  trace: string;
  format: ConfigFormat;
  /** It wants `type: "stdio"` in an entry. */
  typed: boolean;
}

/** Where desktop apps keep their settings. */
function appData(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.APPDATA || join(homedir(), 'AppData', 'Roaming');
  return process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
}

export function appOf(id: AppId): App {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const app = (name: string, path: string, format: ConfigFormat, typed: boolean, trace = dirname(path)): App => ({
    name,
    path,
    trace,
    format,
    typed,
  });
  switch (id) {
    case 'claude-desktop':
      return app(
        'Claude Desktop',
        join(appData(), 'Claude', 'claude_desktop_config.json'),
        jsonFormat('mcpServers'),
        false,
      );
    case 'claude-code': {
      const path = join(CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
      return app('Claude Code', path, jsonFormat('mcpServers'), true, path);
    }
    case 'codex':
      return app('Codex', join(CODEX_HOME || join(homedir(), '.codex'), 'config.toml'), tomlFormat, false);
    case 'cursor':
      return app('Cursor', join(homedir(), '.cursor', 'mcp.json'), jsonFormat('mcpServers'), true);
    case 'vscode':
      return app('VS Code', join(appData(), 'Code', 'User', 'mcp.json'), jsonFormat('servers'), true);
  }
}
