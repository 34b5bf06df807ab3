import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';

/** Runs before signing. Keeps only this system's prebuilt binaries, and makes node-pty's helper executable. */
export default function afterPack({ appOutDir, packager, electronPlatformName, arch }) {
  const modules = join(packager.getResourcesDir(appOutDir), 'app.asar.unpacked/node_modules');
  const system = `${electronPlatformName}-${Arch[arch]}`;
  for (const path of readdirSync(modules, { recursive: true })) {
    const prebuiltFor = path.match(/[\\/]prebuilds[\\/]([^\\/]+)$/)?.[1];
    if (prebuiltFor && prebuiltFor !== system) rmSync(join(modules, path), { recursive: true });
  }
  // npm delivers it without the execute bit.
  if (electronPlatformName === 'darwin') chmodSync(join(modules, 'node-pty/prebuilds', system, 'spawn-helper'), 0o755);
}
