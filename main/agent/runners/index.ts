import { BUILTIN_RUNNER } from '../../../shared/model/conversation';
import { DELEGATES } from '../../../shared/model/delegation';
import type { Settings } from '../../../shared/model/settings';
import type { Runner, RunnerEntry } from '../runner';

async function loadBuiltin(): Promise<Runner> {
  const [loop, commands] = await Promise.all([import('../builtin/loop'), import('./commands')]);
  return commands.withRunnerCommands(loop.builtinRunner);
}

/** Each is loaded when its first turn starts. */
export function runnersFor({ acpAgents }: Settings): RunnerEntry[] {
  return [
    { name: BUILTIN_RUNNER, title: 'Gangway', load: loadBuiltin },
    { name: 'claude', title: DELEGATES.claude, load: async () => (await import('./claude/runner')).claudeRunner },
    { name: 'codex', title: DELEGATES.codex, load: async () => (await import('./codex/runner')).codexRunner },
    ...Object.entries(acpAgents).map(([name, commandLine]) => {
      const title = name.charAt(0).toUpperCase() + name.slice(1);
      return { name, title, load: async () => (await import('./acp/runner')).acpRunner(title, commandLine) };
    }),
  ];
}
