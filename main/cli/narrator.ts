import type { ChatEntry } from '../../shared/model/chat';
import { makeVisible, oneLine } from '../../shared/model/text';
import type { StateListener } from '../../shared/owner/client';
import type { OwnerState } from '../../shared/owner/state';
import { clockTime, codeLife, remoteRows } from './describe';
import { paint, quoted, table } from './output';

/** An event's headline, then any lines under it. */
type News = string[];

export function nameOf(label: string | undefined): string {
  return paint('cyan', oneLine(label ?? 'An agent', 64));
}

/** What the owner needs even when asking for quiet. */
function essentials(before: OwnerState, after: OwnerState): News[] {
  const { pairing, problems, server } = after;
  const news = Object.entries(problems).flatMap(([topic, message]) =>
    before.problems[topic] === message ? [] : [[paint('yellow', makeVisible(message))]],
  );
  if (JSON.stringify(pairing) !== JSON.stringify(before.pairing)) {
    news.push([
      pairing.open
        ? `New pairing code: ${paint('bold', pairing.code)} (${codeLife(pairing)})`
        : paint('yellow', `Pairing is closed. ${pairing.reason}`),
    ]);
  }
  if (server.urls.join() !== before.server.urls.join())
    news.push([server.listening ? `Listening on ${server.urls.join(', ')}` : 'No longer listening for agents.']);
  const rows = remoteRows(after);
  if (rows.join() !== remoteRows(before).join())
    news.push(rows.length > 0 ? ['From elsewhere:', ...table(rows)] : ['No tunnel or phone access is on now.']);
  const known = new Set(before.devices.map(({ id }) => id));
  for (const { id, name } of after.devices) if (!known.has(id)) news.push([`${nameOf(name)} is enrolled as a device.`]);
  return news;
}

function comingsAndGoings(before: OwnerState, after: OwnerState): News[] {
  if (before.agents === after.agents) return [];
  return Object.values({ ...before.agents, ...after.agents }).flatMap(({ id, label }) => {
    const [was, is] = [before, after].map(({ agents }) => Boolean(agents[id]?.connectedAt));
    return was === is ? [] : [[`${nameOf(label)} ${is ? 'connected' : 'disconnected'}`]];
  });
}

function chatter({ threadId, body }: ChatEntry, { threads }: OwnerState): News[] {
  const name = nameOf(threads[threadId]?.title);
  if (body.kind === 'message') return [[`${name} says`, ...quoted(body.text)]];
  if (body.kind === 'notification') return [[`${name} notifies you`, ...quoted(`${body.title}\n${body.text}`)]];
  return [];
}

/** Tells of what changes on a host, a few lines at a time. */
export function narrator(quiet: boolean, say: (...lines: string[]) => void): StateListener {
  let last: OwnerState | undefined;
  return (state, event) => {
    const before = last ?? { ...state, problems: {} };
    last = state;
    const news = essentials(before, state);
    if (!quiet)
      news.push(...comingsAndGoings(before, state), ...(event?.type === 'chat' ? chatter(event.entry, state) : []));
    for (const [headline, ...rest] of news) say(`${paint('dim', clockTime(Date.now()))} ${headline}`, ...rest);
  };
}
