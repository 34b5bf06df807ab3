import { MODE_NAMES } from '../../shared/model/mode';
import type { PairingState } from '../../shared/model/server';
import { makeVisible } from '../../shared/model/text';
import type { HostStatus } from '../../shared/owner/access';

export type Row = [name: string, value: string];

export function listRows(name: string, values: string[]): Row[] {
  return values.map((value, index) => [index === 0 ? name : '', value]);
}

/** Where agents connect, and what they get when they do. */
export function hostRows({
  server,
  workspace,
  mode,
  sandbox,
}: Pick<HostStatus, 'server' | 'workspace' | 'mode' | 'sandbox'>): Row[] {
  return [
    ...listRows('Address', server.listening ? server.urls : [`Stopped. ${server.error ?? ''}`.trim()]),
    ['Workspace', makeVisible(workspace)],
    ['Mode', MODE_NAMES[mode]],
    ['Sandbox', `${sandbox.on ? 'On' : 'Off'}. ${sandbox.detail}`],
  ];
}

export function clockTime(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

export function codeLife({ expiresAt }: PairingState & { open: true }): string {
  return expiresAt === null ? 'for this run' : `until ${clockTime(expiresAt).slice(0, 5)}`;
}
