// Makes this system's installers from dist/, and the npm package: node build/dist.js [--out FOLDER] [TARGET...]
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { makeDeb } from './installer/deb.js';
import { feedAddress, listInFeed, makePackage } from './installer/feed.js';

const TARGETS = {
  linux: ['package', 'dir', 'deb', 'appimage'],
  darwin: ['package', 'dmg'],
  win32: ['package', 'nsis'],
};

const root = join(import.meta.dirname, '..');
const readJson = (name) => JSON.parse(readFileSync(join(root, name), 'utf8'));
const { values, positionals } = parseArgs({ options: { out: { type: 'string' } }, allowPositionals: true });
const known = TARGETS[process.platform] ?? ['package'];
const targets = new Set(positionals.length > 0 ? positionals : known);
for (const target of targets) {
  if (!known.includes(target)) throw new Error(`This system can make ${known.join(', ')}, but not ${target}.`);
}

const output = resolve(values.out ?? join(root, 'release'));
const updateFeed = feedAddress(process.env.GANGWAY_UPDATE_FEED);
const manifest = { ...readJson('package.json'), updateFeed };

async function build(options) {
  const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const config = {
    extends: join(root, 'electron-builder.yml'),
    directories: { output },
    ...(updateFeed && { extraMetadata: { updateFeed }, publish: { provider: 'generic', url: updateFeed } }),
    ...(electronDist && { electronDist, electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim() }),
  };
  // A CI secret that is not set arrives empty, which electron-builder would take for the path of a certificate.
  for (const [name, value] of Object.entries(process.env)) {
    if (value === '' && /^(WIN_)?CSC_|^APPLE_/.test(name)) delete process.env[name];
  }
  await (await import('electron-builder')).build({ projectDir: root, publish: 'never', config, ...options });
}

/** npm installs only this Mac's ripgrep and file watcher, and each DMG needs its own. */
function installBothArchitectures() {
  const missing = Object.entries(readJson('package-lock.json').packages)
    .filter(([path, { dev, os }]) => !dev && os?.includes('darwin') && !existsSync(join(root, path)))
    .map(([path, { version }]) => `${path.split('node_modules/').at(-1)}@${version}`);
  if (missing.length === 0) return;
  execSync(`npm install --no-save --force --ignore-scripts ${missing.join(' ')}`, { cwd: root, stdio: 'inherit' });
}

async function buildForLinux() {
  const suffix = process.arch === 'x64' ? '' : `-${process.arch}`;
  const unpacked = join(output, `linux${suffix}-unpacked`);
  await build({ linux: ['dir'] });
  const deb = targets.has('deb') && makeDeb(unpacked, manifest);
  if (targets.has('appimage')) await build({ linux: ['AppImage'], prepackaged: unpacked });
  if (deb && updateFeed) listInFeed(join(output, `latest-linux${suffix}.yml`), manifest.version, deb);
}

mkdirSync(output, { recursive: true });
if (targets.delete('package')) {
  const tarball = makePackage(output, manifest);
  if (updateFeed) listInFeed(join(output, 'latest-package.yml'), manifest.version, tarball);
}
if (targets.has('dmg')) installBothArchitectures();
if (targets.size > 0) await (process.platform === 'linux' ? buildForLinux() : build({}));
