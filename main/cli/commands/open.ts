import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { windowsProgram } from '../../os/windows';
import { withHost } from '../attach';
import { print } from '../output';

function opener(): string | null {
  if (process.platform === 'darwin') return 'open';
  if (process.platform === 'win32') return windowsProgram('explorer.exe');
  return process.env.DISPLAY || process.env.WAYLAND_DISPLAY ? 'xdg-open' : null;
}

export function run(flags: { print?: true }): Promise<void> {
  return openPanel(flags);
}

/** `folder` is the host's data folder, if it is not the usual one. */
export async function openPanel(flags: { print?: true }, folder?: string): Promise<void> {
  const [{ url }, { dataFolder }] = await withHost(
    (owner) => Promise.all([owner.call('panel.link'), owner.call('host.info')]),
    folder,
  );
  print(url);
  const program = flags.print || !process.stdout.isTTY ? null : opener();
  if (!program) return;

  // By way of a private file, because every account on the machine can read a program's arguments.
  const page = join(dataFolder, 'open-panel.html');
  writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${url}">`, { mode: 0o600 });
  spawn(program, [page], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
  print('Opening it in your browser. If nothing appears, paste the link there: it works once.');
}
