import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const VERSIONS = {
  '@wonderwhy-er/desktop-commander': '0.2.52',
  '@modelcontextprotocol/server-filesystem': '2026.8.31',
};
const FOLDER = join(tmpdir(), `gangway-bench-peers-${Object.values(VERSIONS).join('-')}`);

export const entryOf = (name) => join(FOLDER, 'node_modules', name, 'dist/index.js');

/** Outside the project, and with none of their scripts run, since this is the one step that has a network. */
export function installPeers() {
  if (existsSync(join(FOLDER, 'installed'))) return;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: VERSIONS }));
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: FOLDER, stdio: 'inherit' });
  writeFileSync(join(FOLDER, 'installed'), '');
}
