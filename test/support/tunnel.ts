import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { generatedCertificate } from '../../main/owner/phone/certificate';
import { writeFiles } from './folders';

/** Puts stand-ins for all three tunnel programs in `folder`. With `PATH`, no real one is ever started. */
export async function installTunnels(folder) {
  writeFiles(folder, {});
  for (const name of ['cloudflared', 'ngrok', 'tailscale']) {
    const command = [process.execPath, join(import.meta.dirname, 'tunnel-program.js'), folder, name];
    writeFileSync(join(folder, name), `#!/bin/sh\nexec '${command.join("' '")}' "$@"\n`, { mode: 0o755 });
  }
  return {
    PATH: folder + delimiter + process.env.PATH,
    ca: (await generatedCertificate(folder)).cert,
    pid: () => Number(readFileSync(join(folder, 'pid'), 'utf8')),
    trouble: join(folder, 'trouble'),
  };
}
