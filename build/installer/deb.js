// Packs the unpacked Linux app with the system's own dpkg-deb. electron-builder's target would download fpm.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const root = join(import.meta.dirname, '../..');
const ARCHITECTURES = { x64: 'amd64', arm64: 'arm64' };
// The t64 packages of newer releases provide these names.
const DEPENDS = [
  'bubblewrap',
  'libasound2t64 | libasound2',
  'libgbm1',
  'libgtk-3-0',
  'libnotify4',
  'libnss3',
  'libsecret-1-0',
  'libxss1',
  'libxtst6',
];
const FILES = {
  'build/installer/linux/postinst': 'DEBIAN/postinst',
  'build/installer/linux/postrm': 'DEBIAN/postrm',
  'build/installer/linux/apparmor-profile': 'opt/Gangway/resources/apparmor-profile',
  'build/installer/linux/gangway.desktop': 'usr/share/applications/gangway.desktop',
  'build/icons/app/window.png': 'usr/share/icons/hicolor/256x256/apps/gangway.png',
  'renderer/ui/logo.svg': 'usr/share/icons/hicolor/scalable/apps/gangway.svg',
  LICENSE: 'usr/share/doc/gangway/copyright',
};

const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' });

/** Gives the path of the .deb, which it puts beside `appFolder`. */
export function makeDeb(appFolder, { name, version, description, author, bin }) {
  const architecture = ARCHITECTURES[process.arch];
  const deb = join(dirname(appFolder), `${name}_${version}_${architecture}.deb`);
  const stage = mkdtempSync(`${deb}-`);
  try {
    const app = join(stage, 'opt/Gangway');
    cpSync(appFolder, app, { recursive: true, verbatimSymlinks: true });
    for (const [from, to] of Object.entries(FILES)) cpSync(join(root, from), join(stage, to));
    // This is how electron-updater knows to update with dpkg.
    writeFileSync(join(app, 'resources/package-type'), 'deb');
    mkdirSync(join(stage, 'usr/bin'));
    for (const command of Object.keys(bin)) {
      symlinkSync('/opt/Gangway/resources/bin/gangway', join(stage, 'usr/bin', command));
    }
    const control = {
      Package: name,
      Version: version,
      Architecture: architecture,
      Maintainer: author,
      'Installed-Size': parseInt(run('du', '-sk', stage)),
      Depends: DEPENDS.join(', '),
      Recommends: 'git, xdg-utils',
      Section: 'devel',
      Priority: 'optional',
      Description: description.replace(/\.$/, ''),
    };
    const fields = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`);
    writeFileSync(join(stage, 'DEBIAN/control'), fields.join(''));
    // Whatever the builder's umask was, everyone may read and only root may write.
    run('chmod', '-R', 'u+w,go-w,a+rX', stage);
    // Chromium's sandbox falls back on this where the kernel gives it no user namespaces.
    chmodSync(join(app, 'chrome-sandbox'), 0o4755);
    run('dpkg-deb', '--root-owner-group', '--build', stage, deb);
    return deb;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
