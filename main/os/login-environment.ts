import { homedir } from 'node:os';
import { delimiter } from 'node:path';
import type { Launcher } from './launcher';
import { run } from './run';
import type { Environment } from './spawner/protocol';

// An rc file that waits for input or the network must not hold up commands for good.
const TIMEOUT_MS = 10_000;
// Sets the environment apart from whatever the rc files print.
const FENCE = '--gangway-environment--';
// These describe the process that they were found in, not the owner's set-up.
const TRANSIENT = /^(GANGWAY_.*|ELECTRON_RUN_AS_NODE|_|PWD|OLDPWD|SHLVL)$/;

function lasting(entries: [string, string | undefined][]): Record<string, string> {
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value === undefined || TRANSIENT.test(name) ? [] : [[name, value]])),
  );
}

export function launchEnvironment(): Environment {
  return lasting(Object.entries(process.env));
}

async function askLoginShell(launcher: Launcher, env: Environment): Promise<Environment> {
  const report = `echo ${FENCE}; /usr/bin/env -0; echo ${FENCE}`;
  // A bash login does not read .bashrc by itself, but the bash in a terminal's window does.
  const args = env.SHELL?.endsWith('bash')
    ? ['-l', '-c', `exec "$BASH" -i -c '${report}'`]
    : ['-i', '-l', '-c', report];
  const spec = { owner: 'host', file: env.SHELL ?? '/bin/sh', args, cwd: homedir(), env };
  const { stdout } = await run(launcher, spec, { timeoutMs: TIMEOUT_MS });
  const lines = stdout.split(`${FENCE}\n`)[1]?.split('\0') ?? [];
  return lasting(
    lines
      .filter((line) => line.indexOf('=') > 0)
      .map((line) => [line.slice(0, line.indexOf('=')), line.slice(line.indexOf('=') + 1)]),
  );
}

/**
 * What the owner's own terminal has. An app started from the desktop inherits almost none of it.
 * What Gangway was started with wins, so that an activated virtualenv stays in force.
 */
export async function loginEnvironment(launcher: Launcher): Promise<Environment> {
  const inherited = launchEnvironment();
  if (process.platform === 'win32') return inherited;
  const login = await askLoginShell(launcher, inherited).catch((): Environment => ({}));
  const loginPath = login.PATH?.split(delimiter) ?? [];
  const added = inherited.PATH?.split(delimiter).filter((folder) => !loginPath.includes(folder)) ?? [];
  return { ...login, ...inherited, PATH: [...new Set([...added, ...loginPath])].join(delimiter) };
}
