// npm runs this after installing in a checkout, before packing, and in the clone that it makes of a git URL.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { build, HERE, npm, root } from './checkout.js';

// `npm install --global GIT-URL` passes --global on to its own install in the clone. That leaves the clone without
// its tools and, unless --install-links is given too, makes the package a link to a folder that npm then removes.
if (!existsSync(join(root, 'node_modules/rolldown'))) {
  const { npm_config_global: global, npm_config_install_links: installLinks } = process.env;
  if (global === 'true' && installLinks !== 'true') {
    console.error('Add --install-links to this command: npm install --global --install-links …');
    process.exit(1);
  }
  // It is meant for the global install, and npm 11 refuses it for a project's.
  delete process.env.npm_config_allow_scripts;
  npm('Installing…', 'ci', ...HERE, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
build();
