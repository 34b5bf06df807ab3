import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { Network } from '../../core/network/network';
import type { AgentEntrance, Entrance } from '../door';

/** Where a tunnel's address serves the phone's panel. */
export const PANEL_PATH = '/panel/';

export interface Front {
  port: number;
  close(): void;
}

/**
 * The loopback port that a tunnel leads to. With one of its own, the public address outlives a change of the agents'
 * port, and can carry the panel although no owner method answers on that port.
 */
export async function openFront(agents: AgentEntrance, panel: () => Entrance | null, network: Network): Promise<Front> {
  const route = (request: IncomingMessage): Entrance => {
    const entrance = request.url?.startsWith(PANEL_PATH) ? panel() : null;
    if (entrance) request.url = request.url?.slice(PANEL_PATH.length - 1);
    return entrance ?? agents;
  };
  const sockets = new Set<Socket>();
  // Tunnel programs reuse an idle connection for up to 90 s, and answer 502 if it closes just then.
  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    if (`${request.url}/` === PANEL_PATH && panel()) response.writeHead(302, { location: PANEL_PATH }).end();
    else route(request).serve(request, response);
  })
    .on('upgrade', (request, stream, head) => route(request).upgrade(request, stream, head))
    .on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.on('error', () => {});
  const { port } = server.address() as AddressInfo;
  const release = network.reserveForOwner(port);
  return {
    port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      agents.dropFrom(port);
      release();
    },
  };
}
