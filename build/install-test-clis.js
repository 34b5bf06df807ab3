// Installs the real clients that tests run against. They are large, so they stay outside the project's dependencies.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf, isInstalled, PEERS } from '../test/support/clis/pinned.js';

for (const [peer, { name, version }] of Object.entries(PEERS)) {
  if (isInstalled(peer)) continue;
  const folder = folderOf(peer);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: { [name]: version } }));
  // Their binaries come as optional packages, so none of their code has to run here, where there is a network.
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder, stdio: 'inherit' });
  writeFileSync(join(folder, 'installed'), '');
}
