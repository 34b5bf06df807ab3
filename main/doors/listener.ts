import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { failure, messageOf, type RpcError } from '../../shared/rpc/errors';
import { CloseCode } from '../../shared/rpc/handshake';
import { errnoOf } from '../os/errno';
import { isLoopback, lanAddresses } from '../os/network';
import { AgentSocket } from './agent-socket';
import {
  type AgentEntrance,
  type DoorParts,
  MAX_MESSAGE_BYTES,
  refuseUpgrade,
  STRANGER_DEADLINE_MS,
  type Track,
  type Visitor,
} from './door';
import type { McpDoor } from './mcp/door';
import { answerPreflight, originIsAllowed } from './origin';

export interface Address {
  host: string;
  port: number;
}

/** How a visitor came: by which port of ours, and whether from another machine. */
interface Way {
  port: number | undefined;
  remote: boolean;
}

const MCP_PATH = /^\/mcp\/?(\?|$)/;
const HTTP_OPTIONS = {
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
  // An idle connection outlasts the 90 s that clients and tunnels keep one, or a POST could cross with its closing.
  keepAliveTimeout: 100_000,
  headersTimeout: STRANGER_DEADLINE_MS,
  connectionsCheckingInterval: 1000,
};
// A flood must leave file descriptors for the agents that are at work.
const MAX_CONNECTIONS = 4096;
const STOPPED = 'The owner has stopped the server.\n';
const FORBIDDEN = 'Web pages from that origin may not connect. The owner can allow one with --allow-origin.\n';

export function hostFor(lan: boolean): string {
  return lan ? '0.0.0.0' : '127.0.0.1';
}

export function bindFailure(error: unknown, { host, port }: Address): RpcError {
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
  return hosts.map((name) => `ws://${name.includes(':') ? `[${name}]` : name}:${port}/`);
}

/** The agents' port. Starting, stopping and moving it happen one at a time. */
export class Listener {
  private readonly upgrader = new WebSocketServer({
    noServer: true,
    path: '/',
    maxPayload: MAX_MESSAGE_BYTES,
    clientTracking: false,
  });
  private readonly visitors = new Map<Visitor, Way>();
  private server: Server | null = null;
  private pages: Promise<RequestListener> | undefined;
  private mcp: Promise<McpDoor> | undefined;
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: DoorParts,
    private current: Address,
    private readonly allowedOrigins: readonly string[],
  ) {
    this.publish(null);
  }

  /** What this port serves, for a tunnel's own port to serve too. */
  readonly entrance: AgentEntrance = {
    serve: (request, response) => void this.serve(request, response).catch(() => response.destroy()),
    upgrade: (request, stream, head) => void this.upgrade(request, stream, head).catch(() => stream.destroy()),
    dropFrom: (port) => void this.drop((way) => way.port === port),
  };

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
      await this.drop(() => true);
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
      if (isLoopback(next.host)) await this.drop(({ remote }) => remote);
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
    const server = createServer(HTTP_OPTIONS, this.entrance.serve).on('upgrade', this.entrance.upgrade);
    try {
      await once(server.listen(address), 'listening');
    } catch (error) {
      throw bindFailure(error, address);
    }
    // Such as running out of descriptors while accepting: that connection is lost, not the host.
    server.on('error', () => {});
    server.maxConnections = MAX_CONNECTIONS;
    this.server = server;
    this.current = { host: address.host, port: (server.address() as AddressInfo).port };
  }

  /** Frees the port at once. WebSockets are no longer the HTTP server's, and stay open. */
  private unbind(): void {
    this.server?.close().closeAllConnections();
    this.server = null;
  }

  private admits({ headers }: IncomingMessage): boolean {
    const { publicUrl } = this.parts.events.state;
    return originIsAllowed(headers, publicUrl ? [...this.allowedOrigins, publicUrl] : this.allowedOrigins);
  }

  private mcpDoor(): Promise<McpDoor> {
    return (this.mcp ??= Promise.all([import('./mcp/door'), this.parts.loadModelTools()]).then(
      ([{ McpDoor }, tools]) => new McpDoor(this.parts, tools, this.track),
    ));
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.server) return void response.writeHead(503).end(STOPPED);
    if (!this.admits(request)) return void response.writeHead(403).end(FORBIDDEN);
    if (answerPreflight(request, response)) return;
    if (!MCP_PATH.test(request.url ?? '')) {
      this.pages ??= import('./pages').then(({ createPages }) => createPages(this.parts));
      return (await this.pages)(request, response);
    }
    const door = await this.mcpDoor();
    // The listener may have stopped while the door loaded.
    if (this.server && !request.socket.destroyed) await door.serve(request, response);
    else response.destroy();
  }

  private async upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    stream.on('error', () => {});
    if (!this.server) return refuseUpgrade(stream, 503, STOPPED);
    if (!this.admits(request)) return refuseUpgrade(stream, 403, FORBIDDEN);
    if (!MCP_PATH.test(request.url ?? '')) {
      return this.upgrader.handleUpgrade(request, stream, head, (socket) =>
        this.track(new AgentSocket(socket, stream, this.parts), request),
      );
    }
    const { server } = this;
    const door = await this.mcpDoor();
    if (this.server === server && stream.readable) door.upgrade(request, stream);
    else stream.destroy();
  }

  private readonly track: Track = (visitor, { socket }) => {
    this.visitors.set(visitor, { port: socket.localPort, remote: !isLoopback(socket.remoteAddress ?? '') });
    void visitor.closed.then(() => this.visitors.delete(visitor));
  };

  private async drop(chosen: (way: Way) => boolean): Promise<void> {
    const visitors = [...this.visitors].flatMap(([visitor, way]) => (chosen(way) ? [visitor] : []));
    for (const visitor of visitors) visitor.close(CloseCode.shutdown, 'server shutting down');
    await Promise.all(visitors.map(({ closed }) => closed));
  }

  private publish(error: string | null): void {
    const listening = this.server !== null;
    const { host, port } = this.current;
    this.parts.events.set({
      server: { listening, lan: !isLoopback(host), port, urls: listening ? urlsOf(this.current) : [], error },
    });
  }
}
