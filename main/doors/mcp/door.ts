import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { hashToken } from '../../core/agents';
import type { ModelTools } from '../../core/toolbox';
import type { Pairing } from '../../store/agents';
import { bearerIn, type DoorParts, refuseUpgrade, type Track } from '../door';
import { addressOf } from '../origin';
import { refuse, serveHttp } from './http';
import { McpSession } from './session';
import { serveSocket } from './socket';

/** How long after its last call an agent on HTTP still counts as connected, and its long results are kept. */
const IDLE_MS = 10 * 60_000;
const UNAUTHORIZED = 'Send a valid token as "Authorization: Bearer TOKEN". GET / says how to get one.';
const NO_SOCKETS = 'MCP goes over HTTP POST here. The WebSocket protocol is at /.';

/** `/mcp` on the agents' port. */
export class McpDoor {
  /** For HTTP, by pairing. */
  private readonly sessions = new Map<number, McpSession>();

  constructor(
    private readonly parts: DoorParts,
    private readonly tools: ModelTools,
    private readonly track: Track,
  ) {}

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const pairing = this.pairingOf(request);
    if (pairing) return serveHttp(request, response, this.sessionOf(pairing, request), this.tools);
    const address = addressOf(request.headers, this.parts.events.state.publicUrl);
    const challenge = [
      'realm="Gangway"',
      request.headers.authorization && 'error="invalid_token"',
      address && `resource_metadata="${address}/.well-known/oauth-protected-resource/mcp"`,
    ];
    refuse(response.setHeader('www-authenticate', `Bearer ${challenge.filter(Boolean).join(', ')}`), 401, UNAUTHORIZED);
  }

  /** Only for `gangway mcp`, which sends nothing before the answer. */
  upgrade(request: IncomingMessage, stream: Duplex): void {
    const { parts } = this;
    const pairing = parts.localApps.redeem(bearerIn(request.headers));
    if (!pairing) return refuseUpgrade(stream, 401, NO_SOCKETS);
    const connection = parts.agents.get(pairing.agentId).connect(pairing);
    this.track(serveSocket(stream, connection, this.tools, parts), request);
  }

  private pairingOf({ headers }: IncomingMessage): Pairing | undefined {
    const { agents, oauth } = this.parts;
    const token = bearerIn(headers);
    return agents.pairingOf(token) ?? oauth.findAccess(hashToken(token), Date.now());
  }

  private sessionOf(pairing: Pairing, request: IncomingMessage): McpSession {
    const known = this.sessions.get(pairing.id);
    if (known) return known;
    const connection = this.parts.agents.get(pairing.agentId).connect(pairing);
    const session = new McpSession(connection, this.tools.open(), this.parts, () => idle.refresh());
    const idle = setTimeout(() => (session.busy ? idle.refresh() : connection.close()), IDLE_MS);
    this.sessions.set(pairing.id, session);
    const closed = new Promise<void>((resolve) =>
      connection.signal.addEventListener('abort', () => {
        clearTimeout(idle);
        this.sessions.delete(pairing.id);
        resolve();
      }),
    );
    this.track({ close: connection.close, closed }, request);
    return session;
  }
}
