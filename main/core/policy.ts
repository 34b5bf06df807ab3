import { type CommandEffect, type Effect, isConfined } from '../../shared/model/effect';
import { ErrorCode, refusal, RpcError } from '../../shared/rpc/errors';
import type { Permissions } from './caller';
import { isCovered } from './rules';

export type Verdict =
  | { kind: 'allow'; byRule: boolean }
  /** `effects` are those that need the owner's yes. */
  | { kind: 'ask'; effects: Effect[] }
  | { kind: 'refuse'; error: RpcError };

function disabled(capability: 'shell' | 'write', consequence: string): RpcError {
  const subject = capability === 'shell' ? 'commands' : 'writing';
  const message = `The owner has switched off ${subject} (--no-${capability}, or in Settings), so ${consequence}.`;
  return new RpcError(ErrorCode.capabilityDisabled, `${capability}_disabled`, message);
}

/** Why no mode, rule or approval can allow this effect, if that is so. */
function barrier(effect: Effect, { allowShell, allowWrite }: Permissions): RpcError | undefined {
  if (effect.kind === 'write' && !allowWrite) return disabled('write', 'nothing can be changed');
  if (effect.kind === 'command' && !allowShell) return disabled('shell', 'none can run');
  if (effect.kind === 'command' && !allowWrite && !effect.readOnly && effect.confinement !== 'read-only')
    return disabled('write', 'only plainly read-only commands can run outside a sandbox');
  if (effect.kind === 'signal' && !(allowShell && allowWrite))
    return disabled(allowShell ? 'write' : 'shell', 'no process can be signalled');
  if (effect.kind === 'unknown' && !(allowShell && allowWrite))
    return disabled(allowShell ? 'write' : 'shell', 'no tool with unknown effects can be used');
  if (effect.kind !== 'read' && effect.kind !== 'write') return undefined;
  if (effect.area === 'private') return refusal('data_folder', "Gangway's own data folder is closed to agents.");
  if (effect.area === 'workspace') return undefined;
  return refusal(
    'outside_workspace',
    'That path is outside the workspace, once links are resolved. The owner can add its folder under Permissions.',
  );
}

/** The owner's standing yes does not cover leaving a sandbox that is there. */
function runsUnasked({ confinement }: CommandEffect, standingShell: boolean): boolean {
  return isConfined(confinement) || (standingShell && confinement !== 'left');
}

function modeAllows(effect: Effect, { mode, standingShell }: Permissions): boolean {
  // Full access is to this computer, not to the owner's subscriptions.
  if (mode === 'full-access') return effect.kind !== 'delegate';
  switch (effect.kind) {
    case 'read':
      return !effect.secret;
    case 'write':
      return mode === 'auto' && !effect.runsLater && !effect.permanent;
    case 'command':
      return effect.readOnly || (mode === 'auto' && runsUnasked(effect, standingShell));
    case 'signal':
      return effect.own;
    default:
      return false;
  }
}

/** The whole permission table. Refusing beats asking, which beats allowing; what is not known to be allowed asks. */
export function decide(effects: readonly Effect[], permissions: Permissions): Verdict {
  const unanswered: Effect[] = [];
  let byRule = false;
  for (const effect of effects) {
    const error = barrier(effect, permissions);
    if (error) return { kind: 'refuse', error };
    if (modeAllows(effect, permissions)) continue;
    if (isCovered(effect, permissions.rules)) byRule = true;
    else unanswered.push(effect);
  }
  return unanswered.length > 0 ? { kind: 'ask', effects: unanswered } : { kind: 'allow', byRule };
}
