import { COMMAND_SHELL, SHELL_IS_BASH, shellArguments } from '../shell';
import { type Started, startProcess } from './process';
import type { LaunchSpec } from './protocol';

type CommandSpec = LaunchSpec & { command: string };

// Reads a command up to a NUL, leaving the rest of its input to that command. The folder is entered
// again because it may have been replaced while the shell waited.
const WAIT_FOR_COMMAND =
  'IFS= read -r -d "" _gangway && cd -- "$PWD" && unset OLDPWD && eval "unset _gangway;$_gangway"';
const MAX_SPARES = 8;
const SPARE_LIFE_MS = 60_000;

// Starting bash costs more than most commands do, so one is started ahead for whoever ran the last few.
const spares = new Map<string, { shell: Started; expiry: NodeJS.Timeout }>();

function startWaitingShell(spec: CommandSpec): Started {
  return startProcess(COMMAND_SHELL, shellArguments(WAIT_FOR_COMMAND), spec);
}

function takeSpare(key: string): Started | undefined {
  const spare = spares.get(key);
  spares.delete(key);
  clearTimeout(spare?.expiry);
  return spare?.shell;
}

function discardSpare(key: string): void {
  const shell = takeSpare(key);
  shell?.child.stdin?.destroy();
  for (const output of shell?.outputs ?? []) output.destroy();
}

function keepSpare(key: string, spec: CommandSpec): void {
  if (spares.has(key)) return;
  const [oldest] = spares.keys();
  if (oldest !== undefined && spares.size >= MAX_SPARES) discardSpare(oldest);
  try {
    const shell = startWaitingShell(spec);
    const forget = (): void => {
      if (spares.get(key)?.shell === shell) discardSpare(key);
    };
    shell.child.once('error', forget).once('exit', forget);
    spares.set(key, { shell, expiry: setTimeout(forget, SPARE_LIFE_MS) });
  } catch {
    // The next command meets the same fault, and has someone to tell.
  }
}

/** `afterExit` readies a shell for the next command. Call it once this one's answer is on its way. */
export function startCommand(spec: CommandSpec): Started & { afterExit?(): void } {
  // These run code as bash starts, which must not happen ahead of a command that was allowed.
  const runsAtStart = Object.keys(spec.env).some((name) =>
    /^(BASH_ENV|SHELLOPTS|BASH_FUNC_(read|cd)%%|LD_PRELOAD)$/.test(name),
  );
  if (!SHELL_IS_BASH || runsAtStart) {
    const shell = startProcess(COMMAND_SHELL, shellArguments(spec.command), spec);
    shell.child.stdin?.end(spec.stdin);
    return shell;
  }
  const key = JSON.stringify([spec.owner, spec.cwd, spec.env]);
  const shell = takeSpare(key) ?? startWaitingShell(spec);
  shell.child.stdin?.end(spec.stdin ? `${spec.command}\0${spec.stdin}` : `exec </dev/null;${spec.command}\0`);
  return { ...shell, afterExit: () => keepSpare(key, spec) };
}
