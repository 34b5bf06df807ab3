import { once } from 'node:events';
import type { IncomingMessage, RequestListener } from 'node:http';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { type WebSocket, WebSocketServer } from 'ws';
import { CONTENT_SECURITY_POLICY } from '../../../shared/owner/content-policy';
import type { FromHost, ToHost } from '../../../shared/owner/wire';
import { messageOf } from '../../../shared/rpc/errors';
import { CLOSE_GRACE_MS, type Entrance, refuseUpgrade } from '../../doors/door';
import { builtFile } from '../../os/folders';
import { parseMessage } from '../message';

export interface OwnerEnd {
  receive(message: ToHost): void;
  close(): void;
}

/** Decides who may act as the owner. */
export interface Doorkeeper {
  /** Trades a ticket for a session, or throws the reason why not. `name` is what the browser calls itself. */
  signIn(ticket: string, name: string): string;
  /** Null for a session that is not valid. Otherwise, what to call when the visit is over. */
  admit(session: string, showOut: () => void): (() => void) | null;
}

export interface SiteParts {
  acceptOwner(deliver: (message: FromHost) => void): OwnerEnd;
  /** The origin of pages served under this `Host` header, or null if that is not a name of ours. */
  originOf(host: string): string | null;
  keeper: Doorkeeper;
}

const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
const CLOSE_BAD_SESSION = 4401;
const CLOSE_BAD_MESSAGE = 1007;
// A phone that has gone out of range must not pass for someone who can be asked. Tunnels also drop a silent socket.
const HEARTBEAT_MS = 25_000;
const FORBIDDEN = 'Open the link that Gangway gave you.\n';

const HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

function turnAway(socket: WebSocket): void {
  socket.close(CLOSE_BAD_SESSION, 'not signed in');
  const grace = setTimeout(() => socket.terminate(), CLOSE_GRACE_MS);
  socket.once('close', () => clearTimeout(grace));
}

function dropWhenSilent(socket: WebSocket): void {
  let answered = true;
  const heartbeat = setInterval(() => {
    if (answered) socket.ping();
    else socket.terminate();
    answered = false;
  }, HEARTBEAT_MS);
  socket.on('pong', () => (answered = true)).once('close', () => clearInterval(heartbeat));
}

/** The web panel's pages, sign-in and socket, for any HTTP or HTTPS server to serve. */
export class PanelSite implements Entrance {
  private readonly pages = this.createPages();
  private readonly upgrader = new WebSocketServer({
    noServer: true,
    path: '/owner',
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: () => 'gangway',
  });

  constructor(private readonly parts: SiteParts) {}

  readonly serve: RequestListener = (request, response) => {
    if (this.isOurs(request)) this.pages(request, response);
    else response.writeHead(403).end(FORBIDDEN);
  };

  readonly upgrade = (request: IncomingMessage, stream: Duplex, head: Buffer): void => {
    stream.on('error', () => {});
    if (!this.isOurs(request)) return refuseUpgrade(stream, 403, FORBIDDEN);
    this.upgrader.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => {});
      const [, session = ''] = request.headers['sec-websocket-protocol']?.split(',') ?? [];
      // After the upgrade, because a page is not told why a handshake failed.
      if (this.attach(socket, session.trim())) return;
      turnAway(socket);
      // A stranger cannot make the host hold a large message.
      let received = 0;
      stream.on('data', ({ length }: Buffer) => (received += length) > 4096 && socket.terminate());
    });
  };

  async close(): Promise<void> {
    for (const socket of this.upgrader.clients) socket.terminate();
    this.upgrader.close();
    await once(this.upgrader, 'close');
  }

  /** `Host` keeps out a page whose own name was pointed at this machine, and `Origin` every other page. */
  private isOurs({ headers: { host = '', origin } }: IncomingMessage): boolean {
    const own = this.parts.originOf(host.toLowerCase());
    return own !== null && (origin === undefined || origin === own);
  }

  private attach(socket: WebSocket, session: string): boolean {
    const leave = this.parts.keeper.admit(session, () => {
      // At once, since a socket that is closing can still send.
      owner.close();
      turnAway(socket);
    });
    if (!leave) return false;
    const owner = this.parts.acceptOwner((message) => socket.send(JSON.stringify(message)));
    dropWhenSilent(socket);
    socket.on('close', () => {
      owner.close();
      leave();
    });
    socket.on('message', (data: Buffer) => {
      const message = parseMessage<ToHost>(data.toString());
      if (message) owner.receive(message);
      else socket.close(CLOSE_BAD_MESSAGE, 'not a message');
    });
    return true;
  }

  private createPages(): RequestListener {
    const app = new Hono();
    app.use(async (context, next) => {
      for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
      await next();
      // Their names change with their contents, and a phone should fetch them once.
      if (context.req.path.startsWith('/assets/') && context.res.ok)
        context.res.headers.set('cache-control', 'private, max-age=31536000, immutable');
    });
    app.post('/session', bodyLimit({ maxSize: 2048 }), async (context) => {
      const { ticket, name } = parseMessage<Record<string, unknown>>(await context.req.text()) ?? {};
      if (typeof ticket !== 'string') return context.json({ error: 'Send a ticket.' }, 401);
      try {
        return context.json({ session: this.parts.keeper.signIn(ticket, typeof name === 'string' ? name : '') });
      } catch (error) {
        return context.json({ error: messageOf(error) }, 401);
      }
    });
    app.get('*', serveStatic({ root: builtFile('renderer') }));
    return getRequestListener(app.fetch, { overrideGlobalObjects: false });
  }
}
