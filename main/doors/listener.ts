import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { failure, messageOf, type RpcError } from '../../shared/rpc/errors';
import { CloseCode } from '../../shared/rpc/handshake';
import { errnoOf } from '../os/errno';
import { isLoopback, lanAddresses } from '../os/network';
import { AgentSocket } from './agent-socket';
import type { DoorParts } from './door';
import { originIsAllowed } from './origin';

export interface Address {
  host: string;
  port: number;
}

// Room for the largest write, 16 MiB, once it has been escaped as JSON.
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const KEEP_ALIVE_MS = 30_000;
const FORBIDDEN = 'Web pages from that origin may not connect. The owner can allow one with --allow-origin.\n';

export function hostFor(lan: boolean): string {
  return lan ? '0.0.0.0' : '127.0.0.1';
}

function bindFailure(error: unknown, { host, port }: Address): RpcError {
  switch (errnoOf(error)) {
    case 'EADDRINUSE':
      return failure('port_in_use', `Port ${port} is in use by another program. Close that, or choose another port.`);
    case 'EACCES':
      return failure('port_denied', `The system does not let Gangway use port ${port}. Choose one above 1023.`);
    case 'EADDRNOTAVAIL':
    case 'ENOTFOUND':
      return failure('bad_host', `${host} is not an address of this machine.`);
    default:
      return failure('listen_failed', `Cannot listen on ${host}:${port}: ${messageOf(error)}`);
  }
}

function urlsOf({ host, port }: Address): string[] {
  const hosts = host === '0.0.0.0' || host === '::' ? ['127.0.0.1', ...lanAddresses()] : [host];
  return hosts.map((name) => `ws://${isIPv6(name) ? `[${name}]` : name}:${port}/`);
}

/** The agents' port. Starting, stopping and moving it happen one at a time. */
export class Listener {
  private readonly upgrader = new WebSocketServer({
    noServer: true,
    path: '/',
    maxPayload: MAX_MESSAGE_BYTES,
    clientTracking: false,
  });
  /** Each open socket, and whether it came from another machine. */
  private readonly sockets = new Map<AgentSocket, boolean>();
  private server: Server | null = null;
  private pages: Promise<RequestListener> | undefined;
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: DoorParts,
    private current: Address,
    private readonly allowedOrigins: readonly string[],
  ) {
    this.publish(null);
  }

  /** Once bound, the port is the real one, so that port 0 keeps its number through a restart. */
  get address(): Address {
    return this.current;
  }

  start(): Promise<void> {
    return this.change(async () => {
      if (!this.server) await this.bind(this.current);
    });
  }

  stop(): Promise<void> {
    return this.change(async () => {
      this.unbind();
      await this.drop([...this.sockets.keys()]);
    });
  }

  /** If the new address cannot be had, goes back to the old one and rejects with the reason. */
  move(next: Address): Promise<void> {
    return this.change(async () => {
      if (!this.server) return void (this.current = next);
      this.unbind();
      try {
        await this.bind(next);
      } catch (error) {
        await this.bind(this.current);
        throw error;
      }
      // Agents on this machine carry on; those that only LAN let in go with it.
      if (isLoopback(next.host))
        await this.drop([...this.sockets].flatMap(([socket, remote]) => (remote ? [socket] : [])));
    });
  }

  private change(work: () => Promise<void>): Promise<void> {
    const done = this.lastChange.then(work).then(
      () => this.publish(null),
      (error: unknown) => {
        this.publish(messageOf(error));
        throw error;
      },
    );
    this.lastChange = done.catch(() => {});
    return done;
  }

  private async bind(address: Address): Promise<void> {
    const server = createServer({ keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS }, (request, response) => {
      if (!originIsAllowed(request.headers, this.allowedOrigins)) return void response.writeHead(403).end(FORBIDDEN);
      this.pages ??= import('./pages').then(({ createPages }) => createPages(this.parts));
      void this.pages.then((serve) => serve(request, response));
    });
    server.on('upgrade', (request, stream, head) => this.upgrade(request, stream, head));
    try {
      await once(server.listen(address), 'listening');
    } catch (error) {
      throw bindFailure(error, address);
    }
    // Such as running out of descriptors while accepting: that connection is lost, not the host.
    server.on('error', () => {});
    this.server = server;
    this.current = { host: address.host, port: (server.address() as AddressInfo).port };
  }

  /** Frees the port at once. WebSockets are no longer the HTTP server's, and stay open. */
  private unbind(): void {
    this.server?.close().closeAllConnections();
    this.server = null;
  }

  private upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (!originIsAllowed(request.headers, this.allowedOrigins)) {
      stream.on('error', () => {});
      stream.end(`HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n${FORBIDDEN}`, () => stream.destroy());
      return;
    }
    this.upgrader.handleUpgrade(request, stream, head, (webSocket) => {
      const socket = new AgentSocket(webSocket, stream, this.parts);
      this.sockets.set(socket, !isLoopback(request.socket.remoteAddress ?? ''));
      void socket.closed.then(() => this.sockets.delete(socket));
    });
  }

  private async drop(sockets: AgentSocket[]): Promise<void> {
    for (const socket of sockets) socket.close(CloseCode.shutdown, 'server shutting down');
    await Promise.all(sockets.map(({ closed }) => closed));
  }

  private publish(error: string | null): void {
    const listening = this.server !== null;
    const { host, port } = this.current;
    this.parts.events.set({
      server: { listening, lan: !isLoopback(host), port, urls: listening ? urlsOf(this.current) : [], error },
    });
  }
}
