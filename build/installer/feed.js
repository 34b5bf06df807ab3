// The files that an update feed holds besides those that electron-builder writes.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, stringify } from 'yaml';

const root = join(import.meta.dirname, '../..');

/** The address that a build will ask for updates, or undefined for a build that never asks. */
export function feedAddress(text) {
  if (!text) return undefined;
  const url = URL.parse(text.trim().replace(/\/*$/, '/'));
  // The checksums come from the feed, so they are only as sound as the connection to it.
  const sound = url?.protocol === 'https:' || (url?.protocol === 'http:' && url.hostname === '127.0.0.1');
  if (!sound) throw new Error(`GANGWAY_UPDATE_FEED must be an https address, or http on 127.0.0.1. It is ${text}`);
  return url.href;
}

/** Adds `file` to an index in electron-updater's format. */
export function listInFeed(indexPath, version, file) {
  const bytes = readFileSync(file);
  const entry = {
    url: basename(file),
    sha512: createHash('sha512').update(bytes).digest('base64'),
    size: bytes.length,
  };
  const old = existsSync(indexPath) ? parse(readFileSync(indexPath, 'utf8')) : {};
  const others = old.version === version ? old.files.filter(({ url }) => url !== entry.url) : [];
  writeFileSync(indexPath, stringify({ version, files: [...others, entry], releaseDate: new Date().toISOString() }));
}

/** What `npm pack` gives, with `manifest` as its package.json. Gives the tarball's path. */
export function makePackage(output, manifest) {
  const stage = mkdtempSync(join(output, 'package-'));
  try {
    for (const path of [...manifest.files, 'README.md', 'LICENSE']) {
      if (existsSync(join(root, path))) cpSync(join(root, path), join(stage, path), { recursive: true });
    }
    // It is built already, and the sources that its scripts need are not in it.
    writeFileSync(join(stage, 'package.json'), JSON.stringify({ ...manifest, scripts: undefined }, null, 2));
    execSync('npm pack --silent --pack-destination ..', { cwd: stage });
    return join(output, `${manifest.name}-${manifest.version}.tgz`);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
