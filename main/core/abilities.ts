import type { Abilities } from '../../shared/model/ability';
import { type CommandEffect, type Effect, isConfined } from '../../shared/model/effect';
import type { Permissions } from './caller';
import { decide } from './policy';
import { confinementFor } from './sandbox/venue';

const PLACE = { path: '', area: 'workspace' } as const;
const READ = { ...PLACE, kind: 'read', secret: false } as const;
const WRITE = { ...PLACE, kind: 'write', action: 'write', runsLater: false } as const;
const COMMAND: CommandEffect = { kind: 'command', text: '', cwd: '', parts: null, readOnly: false, env: {} };

function commandSamples(permissions: Permissions, hasSandbox: boolean): [string, Effect][] {
  const confinement = confinementFor(permissions, hasSandbox);
  const looks: [string, Effect] = ['Run commands that only read', { ...COMMAND, readOnly: true, confinement }];
  if (!isConfined(confinement)) return [looks, ['Run any command, with your account', { ...COMMAND, confinement }]];
  return [
    looks,
    ['Run any command in the sandbox', { ...COMMAND, confinement }],
    ['Run a command outside the sandbox', { ...COMMAND, confinement: 'left' }],
  ];
}

/** Puts a sample of each kind of effect to the policy, so that what the owner is told is what would happen. */
export function abilitiesOf(permissions: Permissions, hasSandbox: boolean): Abilities {
  const samples: [string, Effect][] = [
    ['Read files in its folders', READ],
    ['Change, delete and commit them', WRITE],
    ...commandSamples(permissions, hasSandbox),
    ['Reach a network host', { kind: 'network', host: '' }],
    ['Read secret files, such as .env', { ...READ, secret: true }],
    ['Change git hooks and editor tasks', { ...WRITE, runsLater: true }],
    ['Stop your other programs', { kind: 'signal', pid: 0, signal: '', program: '', own: false }],
    ['Use the clipboard', { kind: 'clipboard', action: 'read' }],
    ['Use file tools outside its folders', { ...READ, area: 'outside' }],
    ['Use them on Gangway’s own data', { ...READ, area: 'private' }],
  ];
  const abilities: Abilities = { allow: [], ask: [], refuse: [] };
  for (const [words, effect] of samples) abilities[decide([effect], permissions).kind].push(words);
  return abilities;
}
