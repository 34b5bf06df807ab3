import type { Destination } from '../../shared/model/notice';
import { isOnDuty } from '../../shared/model/office';
import { oneLine, plural } from '../../shared/model/text';
import type { OwnerState } from '../../shared/owner/state';

export type TrayIcon = 'stopped' | 'listening' | 'connected' | 'waiting';

export type TrayAction =
  | { type: 'open'; destination?: Destination }
  | { type: 'copy'; text: string }
  | { type: 'lan' | 'pause' | 'server' | 'login' | 'office'; on: boolean }
  | { type: 'regenerate' | 'update' | 'quit' };

/** Without an action it is a caption. `&` marks the letter that chooses it from the keyboard. */
export interface TrayItem {
  label: string;
  action?: TrayAction;
  checked?: boolean;
}

export interface TrayView {
  icon: TrayIcon;
  tooltip: string;
  /** Separators go between these. */
  groups: TrayItem[][];
}

// A menu is for a glance. The window lists the rest.
const MOST_LISTED = 5;

/** All that the tray shows, as plain data. */
export function trayView(state: OwnerState, startsAtLogin: boolean): TrayView {
  const { server, publicUrl, paused, approvals, questions, threads } = state;
  const agents = Object.values(state.agents).filter(({ connectedAt }) => connectedAt !== null);
  const waiting = [
    ...approvals.map(({ agentId, agentLabel, summary }) =>
      link(`Approve for ${oneLine(agentLabel, 24)}: ${summary}`, { pane: 'permissions', id: agentId }),
    ),
    ...questions.map(({ threadId, body }) =>
      link(`Answer ${oneLine(threads[threadId]?.title ?? '', 24)}: ${body.text}`, { pane: 'chat', id: threadId }),
    ),
  ];
  const connected = agents.map(({ id, label }) => link(label, { pane: 'chat', id }));
  const status = server.listening ? `Listening on ${server.urls[1] ?? server.urls[0]}` : 'Stopped';

  const groups: TrayItem[][] = [
    [
      { label: status },
      ...(server.error ? [link(server.error, { pane: 'settings' })] : []),
      ...(publicUrl ? [{ label: literal(`Copy ${publicUrl}`), action: { type: 'copy', text: publicUrl } }] : []),
      ...pairingItems(state),
      { label: 'Allow &LAN connections', checked: server.lan, action: { type: 'lan', on: !server.lan } },
    ],
    list(`${waiting.length} waiting for you`, waiting, { pane: approvals.length > 0 ? 'permissions' : 'chat' }),
    list(`${plural(agents.length, 'agent')} connected`, connected, { pane: 'home' }),
    [
      { label: '&Pause all agents', checked: paused, action: { type: 'pause', on: !paused } },
      { label: server.listening ? '&Stop server' : '&Start server', action: { type: 'server', on: !server.listening } },
      ...officeItems(state),
    ],
    [
      { label: '&Open Gangway', action: { type: 'open' } },
      { label: 'Start &at login', checked: startsAtLogin, action: { type: 'login', on: !startsAtLogin } },
      ...updateItems(state),
      { label: '&Quit', action: { type: 'quit' } },
    ],
  ].filter((group) => group.length > 0) as TrayItem[][];

  const view = (icon: TrayIcon, words: string): TrayView => ({
    icon,
    tooltip: `Gangway: ${words}${paused ? ' (paused)' : ''}`,
    groups,
  });
  if (waiting.length > 0) return view('waiting', `${waiting.length} waiting for you`);
  if (!server.listening) return view('stopped', 'stopped');
  if (agents.length > 0) return view('connected', `${plural(agents.length, 'agent')} connected`);
  return view('listening', `listening on port ${server.port}`);
}

function pairingItems({ server, pairing }: OwnerState): TrayItem[] {
  if (!server.listening) return [];
  const code: TrayItem = pairing.open
    ? { label: `&Copy code ${literal(pairing.code)}`, action: { type: 'copy', text: pairing.code } }
    : { label: 'Pairing is closed' };
  return [code, { label: '&Regenerate code', action: { type: 'regenerate' } }];
}

function updateItems({ update }: OwnerState): TrayItem[] {
  if (!update?.available) return [];
  if (update.installing) return [{ label: 'Installing the update…' }];
  return [{ label: `&Update to ${literal(update.available)} and restart`, action: { type: 'update' } }];
}

function officeItems({ settings, office }: OwnerState): TrayItem[] {
  const on = isOnDuty(office);
  return settings.officeWorker
    ? [{ label: '&Work for the office', checked: on, action: { type: 'office', on: !on } }]
    : [];
}

function list(caption: string, items: TrayItem[], rest: Destination): TrayItem[] {
  if (items.length === 0) return [];
  const more = items.length > MOST_LISTED ? [link(`${items.length - MOST_LISTED} more…`, rest)] : [];
  return [{ label: caption }, ...items.slice(0, MOST_LISTED), ...more];
}

function link(text: string, destination: Destination): TrayItem {
  return { label: literal(text), action: { type: 'open', destination } };
}

function literal(text: string): string {
  return oneLine(text, 60).replaceAll('&', '&&');
}
