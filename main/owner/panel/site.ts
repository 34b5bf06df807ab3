import type { IncomingMessage, RequestListener } from 'node:http';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { type WebSocket, WebSocketServer } from 'ws';
import { CONTENT_SECURITY_POLICY } from '../../../shared/owner/content-policy';
import type { FromHost, ToHost } from '../../../shared/owner/wire';
import { builtFile } from '../../os/folders';
import { parseMessage } from '../message';
import { Passes } from './passes';

export interface OwnerEnd {
  receive(message: ToHost): void;
  close(): void;
}

export interface SiteParts {
  acceptOwner(deliver: (message: FromHost) => void): OwnerEnd;
  /** The origin of pages served under this `Host` header, or null if that is not a name of ours. */
  originOf(host: string): string | null;
}

const TICKET_LIFE_MS = 30 * 60_000;
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
const CLOSE_BAD_SESSION = 4401;
const CLOSE_BAD_MESSAGE = 1007;

const HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** The web panel's pages, sign-in and socket, for any HTTP or HTTPS server to serve. */
export class PanelSite {
  private readonly tickets = new Passes(TICKET_LIFE_MS);
  private readonly sessions = new Passes(Infinity);
  private readonly pages = this.createPages();
  private readonly upgrader = new WebSocketServer({
    noServer: true,
    path: '/owner',
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: () => 'gangway',
  });

  constructor(private readonly parts: SiteParts) {}

  /** Signs one browser tab in. The ticket is in the fragment, which browsers do not send and servers do not log. */
  link(origin: string): string {
    return `${origin}/#ticket=${this.tickets.issue()}`;
  }

  readonly serve: RequestListener = (request, response) => {
    if (this.isOurs(request)) this.pages(request, response);
    else response.writeHead(403).end('Open the link that "gangway open" gives.\n');
  };

  readonly upgrade = (request: IncomingMessage, stream: Duplex, head: Buffer): void => {
    stream.on('error', () => {});
    if (!this.isOurs(request)) return void stream.end('HTTP/1.1 403 Forbidden\r\n\r\n', () => stream.destroy());
    this.upgrader.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => {});
      const [, session = ''] = request.headers['sec-websocket-protocol']?.split(',') ?? [];
      // After the upgrade, because a page is not told why a handshake failed.
      if (this.sessions.isValid(session.trim())) this.attach(socket);
      else socket.close(CLOSE_BAD_SESSION, 'not signed in');
    });
  };

  close(): void {
    for (const socket of this.upgrader.clients) socket.terminate();
  }

  /** `Host` keeps out a page whose own name was pointed at this machine, and `Origin` every other page. */
  private isOurs({ headers: { host = '', origin } }: IncomingMessage): boolean {
    const own = this.parts.originOf(host.toLowerCase());
    return own !== null && (origin === undefined || origin === own);
  }

  private attach(socket: WebSocket): void {
    const owner = this.parts.acceptOwner((message) => socket.send(JSON.stringify(message)));
    socket.on('close', () => owner.close());
    socket.on('message', (data: Buffer) => {
      const message = parseMessage<ToHost>(data.toString());
      if (message) owner.receive(message);
      else socket.close(CLOSE_BAD_MESSAGE, 'not a message');
    });
  }

  private createPages(): RequestListener {
    const app = new Hono();
    app.use(async (context, next) => {
      for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
      await next();
    });
    app.post('/session', bodyLimit({ maxSize: 1024 }), async (context) => {
      const ticket = parseMessage<{ ticket?: unknown }>(await context.req.text())?.ticket;
      return typeof ticket === 'string' && this.tickets.spend(ticket)
        ? context.json({ session: this.sessions.issue() })
        : context.json({ error: 'That link has expired or was used. "gangway open" makes a new one.' }, 401);
    });
    app.get('*', serveStatic({ root: builtFile('renderer') }));
    return getRequestListener(app.fetch, { overrideGlobalObjects: false });
  }
}
