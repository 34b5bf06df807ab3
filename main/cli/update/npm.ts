import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { failure } from '../../../shared/rpc/errors';
import { INSTALL_FOLDER } from '../../os/folders';

/** Replaces the global installation under `prefix`. If that fails, npm puts the old one back. */
export function installPackage(tarball: Buffer, prefix: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'gangway-update-'));
  // Windows starts npm only through a shell, so no path goes among the arguments.
  const env = { ...process.env, npm_config_prefix: prefix };
  const npm = (words: string, cwd: string): boolean =>
    spawnSync(`npm ${words}`, { cwd, env, stdio: 'inherit', shell: true }).status === 0;
  try {
    writeFileSync(join(folder, 'gangway.tgz'), tarball);
    if (!npm('install --global ./gangway.tgz --ignore-scripts --no-audit --no-fund', folder))
      throw failure('update_failed', 'npm could not install the update, and has said why above.');
    // It has no binary for Linux. Without a compiler this fails, and only terminals are lost.
    if (process.platform !== 'win32' && process.platform !== 'darwin') npm('rebuild node-pty', INSTALL_FOLDER);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
