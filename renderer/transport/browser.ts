import type { FromHost, OwnerTransport } from '../../shared/owner/wire';

// Not a cookie: cookies ignore ports, so any other server on this machine would be sent it.
const SESSION_KEY = 'gangway.session';
const CLOSE_BAD_SESSION = 4401;

/** Only the phone's panel is served over TLS. A device stays enrolled, while a link signs in one tab. */
export const isDevice = location.protocol === 'https:';
const storage = (): Storage => (isDevice ? localStorage : sessionStorage);

let pass = takePass();

// A new link pasted into this tab changes only the fragment, which loads nothing.
window.addEventListener('hashchange', () => {
  if (passInAddress()) location.reload();
});

/** Null when this tab has no valid session. Rejects when the host cannot be reached. */
export async function openSocket(): Promise<OwnerTransport | null> {
  // After a spent link, a session that this tab already holds may still be good.
  if (pass && !isDevice) await signIn(pass);
  const session = storage().getItem(SESSION_KEY);
  if (!session) return null;

  const socket = new WebSocket(new URL('owner', location.href.replace(/^http/, 'ws')), ['gangway', session]);
  await new Promise((resolve, reject) => {
    socket.addEventListener('open', resolve);
    socket.addEventListener('close', ({ code }) => {
      if (code === CLOSE_BAD_SESSION) storage().removeItem(SESSION_KEY);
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

/** The invite that this page was opened with, until it has been tried. */
export function scannedInvite(): string | null {
  return pass;
}

/** Trades a ticket or an invite for a session. Gives the reason if the host refuses. */
export async function signIn(ticket: string, name?: string): Promise<string | undefined> {
  const response = await fetch('session', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ticket, name }),
  });
  const { session, error } = (await response.json()) as { session?: string; error?: string };
  pass = null;
  if (session) storage().setItem(SESSION_KEY, session);
  return error;
}

function passInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(isDevice ? 'invite' : 'ticket');
}

function takePass(): string | null {
  const found = passInAddress();
  if (found) history.replaceState(null, '', location.pathname);
  return found;
}
