import type { Confinement, Effect } from '../../../shared/model/effect';
import type { Launcher } from '../../os/launcher';
import type { Environment } from '../../os/spawner/protocol';
import type { Permissions } from '../caller';

/** What starts a process in a venue. */
export interface Entry {
  launcher: Launcher;
  env: Environment;
}

/** Where one call's processes run: in the agent's sandbox, or outside. Finding it starts nothing. */
export interface Venue {
  confinement: Confinement;
  /** The agent's environment, before the sandbox adds its own variables. For judging a command. */
  env: Environment;
  /** Says on each command among `effects` where it would run. */
  mark(effects: Effect[]): Effect[];
  /** Call it before each process, and before typing into one: it hides the secret files that have since appeared. */
  enter(): Promise<Entry>;
  /** Call it after a command. Gives what the agent should know of the sandbox's part in how it went. */
  explain(outcome: { failed: boolean; output: string }): Promise<string | undefined>;
}

/** `wanted` is a call's own wish to be in the sandbox or out of it. */
export function confinementFor(
  { mode, allowWrite }: Permissions,
  hasSandbox: boolean,
  wanted?: boolean | null,
): Confinement {
  if (!hasSandbox) return 'unavailable';
  if (wanted === false || (mode === 'full-access' && allowWrite && wanted !== true)) return 'left';
  return allowWrite ? 'writable' : 'read-only';
}

export function marking(confinement: Confinement): Venue['mark'] {
  return (effects) => effects.map((effect) => (effect.kind === 'command' ? { ...effect, confinement } : effect));
}
