import { failure } from '../../shared/rpc/errors';
import type { Launcher } from './launcher';
import { run } from './run';
import type { LaunchSpec } from './spawner/protocol';
import { WINDOWS_FOLDER } from './windows';

export interface Program {
  file: string;
  args: string[];
}

const TIMEOUT_MS = 30_000;
// Not the owner's PATH, which may lead into a workspace. The last two are for NixOS and Termux.
export const SYSTEM_PATH: string = `/usr/bin:/bin:/usr/sbin:/sbin:/run/wrappers/bin:/run/current-system/sw/bin:${process.env.PREFIX ?? '/usr/local'}/bin`;

/** One of the system's own programs, such as `ps`, found where no agent can write and printing untranslated. */
export function systemProgram(program: Program): LaunchSpec {
  if (process.platform !== 'win32')
    return { ...program, owner: 'host', cwd: '/', env: { PATH: SYSTEM_PATH, LC_ALL: 'C' } };
  const root = WINDOWS_FOLDER;
  const env = { SystemRoot: root, PATH: `${root}\\System32;${root}\\System32\\WindowsPowerShell\\v1.0` };
  return { ...program, owner: 'host', cwd: root, env };
}

/** What such a program prints. */
export async function askSystem(launcher: Launcher, program: Program, signal: AbortSignal): Promise<string> {
  const { exitCode, stdout, stderr } = await run(launcher, systemProgram(program), { timeoutMs: TIMEOUT_MS, signal });
  if (exitCode !== 0) throw failure('failed', `${program.file} failed: ${stderr.trim() || 'it did not finish'}`);
  return stdout;
}
