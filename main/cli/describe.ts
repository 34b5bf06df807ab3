import { socketUrlOf } from '../../shared/model/invitation';
import { MODE_NAMES } from '../../shared/model/mode';
import type { PairingState, SandboxState } from '../../shared/model/server';
import { makeVisible } from '../../shared/model/text';
import type { HostStatus } from '../../shared/owner/access';

export type Row = [name: string, value: string];

export function listRows(name: string, values: string[]): Row[] {
  return values.map((value, index) => [index === 0 ? name : '', value]);
}

type Reach = Pick<HostStatus, 'server' | 'publicUrl' | 'tunnel' | 'phone'>;

const TUNNEL_STATUS = { starting: 'Starting.', retrying: 'Trying again.', missing: 'No tunnel program.' };

/** The ways in from elsewhere that are switched on. */
export function remoteRows({ publicUrl, tunnel: { status, detail }, phone }: Reach): Row[] {
  const pending = status === 'off' || status === 'on' ? [] : [`${TUNNEL_STATUS[status]} ${detail ?? ''}`.trim()];
  return [
    ...listRows('Tunnel', pending),
    ...listRows('Public', publicUrl ? [socketUrlOf(publicUrl), `${publicUrl}/mcp`] : []),
    ...listRows('Phone', [...phone.urls, ...(phone.error ? [makeVisible(phone.error)] : [])]),
    ...listRows('Fingerprint', phone.fingerprint ? [phone.fingerprint] : []),
  ];
}

export function addressRows(reach: Reach): Row[] {
  const { listening, urls, error } = reach.server;
  return [...listRows('Address', listening ? urls : [`Stopped. ${error ?? ''}`.trim()]), ...remoteRows(reach)];
}

export function sandboxRow({ on, detail }: SandboxState): Row {
  return ['Sandbox', on === null ? detail : `${on ? 'On' : 'Off'}. ${detail}`];
}

/** Where agents connect, and what they get when they do. */
export function hostRows(status: Reach & Pick<HostStatus, 'workspace' | 'mode' | 'sandbox'>): Row[] {
  const { workspace, mode, sandbox } = status;
  return [
    ...addressRows(status),
    ['Workspace', makeVisible(workspace)],
    ['Mode', MODE_NAMES[mode]],
    sandboxRow(sandbox),
  ];
}

export function clockTime(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

export function codeLife({ expiresAt }: PairingState & { open: true }): string {
  return expiresAt === null ? 'for this run' : `until ${clockTime(expiresAt).slice(0, 5)}`;
}
