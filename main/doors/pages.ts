import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { VERSION } from '../../shared/version';
import { platformLabel } from '../os/platform';
import type { DoorParts } from './door';

const GUIDE = `Gangway lets an AI agent work on this computer while its owner stays in control.

1. Open a WebSocket to this address (ws:// for http://, wss:// for https://).
2. Within 5 seconds, send the pairing code that the owner gave you:

   {"jsonrpc":"2.0","id":1,"method":"auth","params":{"code":"123456","agentId":"your-name"}}

3. Keep the "token" in the reply. Next time, send {"token":"..."} in place of the code.
4. Call "rpc.discover" for every method. Some calls wait while the owner is asked.

GET /health and GET /info describe this host.
`;

// The families that /info calls by another name than their methods' prefix.
const FAMILY_NAMES: Record<string, string> = { sys: 'system' };

function byFamily(methods: readonly string[]): Record<string, string[]> {
  const families: Record<string, string[]> = { auth: ['ping', 'auth'] };
  for (const method of methods) {
    const [prefix = method] = method.split('.');
    (families[FAMILY_NAMES[prefix] ?? prefix] ??= []).push(method);
  }
  return families;
}

/** Plain HTTP on the agents' port. Without a token it tells of no path. */
export function createPages({ serverId, startedAt, methods, agents, events }: DoorParts): RequestListener {
  const agentCount = (): number =>
    Object.values(events.state.agents).filter(({ connectedAt }) => connectedAt !== null).length;
  const workspaceFor = (authorization: string | undefined): string | undefined => {
    const token = /^Bearer (.+)$/i.exec(authorization ?? '')?.[1];
    return token && agents.workspaceOf(token);
  };

  const app = new Hono();
  app.on('GET', ['/', '/index.html'], (context) => context.text(GUIDE));
  app.get('/health', (context) =>
    context.json({
      ok: true,
      version: VERSION,
      serverId,
      agents: agentCount(),
      uptimeS: Math.round((Date.now() - startedAt) / 1000),
    }),
  );
  app.get('/info', (context) =>
    context.json({
      serverId,
      version: VERSION,
      capabilities: { shell: events.state.settings.allowShell, write: events.state.settings.allowWrite },
      workingDir: workspaceFor(context.req.header('authorization')),
      platform: platformLabel(),
      agentCount: agentCount(),
      protocol: 'JSON-RPC 2.0 over WebSocket',
      methods: byFamily(methods),
    }),
  );
  app.notFound((context) => context.text('Not found. GET / says how to connect.\n', 404));
  // The host may be a library in someone else's program, whose Request and Response are not ours to replace.
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
