import type { FromHost, OwnerTransport } from '../../shared/owner/wire';

// Not a cookie: cookies ignore ports, so any other server on this machine would be sent it.
const SESSION_KEY = 'gangway.session';
const CLOSE_BAD_SESSION = 4401;

let ticket = takeTicket();

// A new link pasted into this tab changes only the fragment, which loads nothing.
window.addEventListener('hashchange', () => {
  if (ticketInAddress()) location.reload();
});

/** Null when this tab has no valid session. Rejects when the host cannot be reached. */
export async function openSocket(): Promise<OwnerTransport | null> {
  await redeemTicket();
  const session = sessionStorage.getItem(SESSION_KEY);
  if (!session) return null;

  const socket = new WebSocket(new URL('/owner', location.href.replace(/^http/, 'ws')), ['gangway', session]);
  await new Promise((resolve, reject) => {
    socket.addEventListener('open', resolve);
    socket.addEventListener('close', ({ code }) => {
      if (code === CLOSE_BAD_SESSION) sessionStorage.removeItem(SESSION_KEY);
      reject(new Error('Gangway cannot be reached.'));
    });
  });
  return {
    send: (message) => socket.send(JSON.stringify(message)),
    listen(onMessage, onClose) {
      socket.addEventListener('message', ({ data }) => onMessage(JSON.parse(data as string) as FromHost));
      socket.addEventListener('close', onClose);
    },
    close: () => socket.close(),
  };
}

function ticketInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('ticket');
}

function takeTicket(): string | null {
  const found = ticketInAddress();
  if (found) history.replaceState(null, '', location.pathname);
  return found;
}

async function redeemTicket(): Promise<void> {
  if (!ticket) return;
  const response = await fetch('/session', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ticket }),
  });
  ticket = null;
  // After a spent link, a session that this tab already holds may still be good.
  if (!response.ok) return;
  const { session } = (await response.json()) as { session: string };
  sessionStorage.setItem(SESSION_KEY, session);
}
