import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { failure, messageOf, refusal } from '../../../shared/rpc/errors';
import type { Network } from '../../core/network/network';
import { Passes } from './passes';
import type { Doorkeeper, SiteParts } from './site';

const TICKET_LIFE_MS = 30 * 60_000;

interface Serving {
  link(): string;
  close(): Promise<void>;
}

/** Any port will do, since SSH may forward the panel from another. */
function loopbackOrigin(host: string): string | null {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host) ? `http://${host}` : null;
}

/** A ticket signs one browser tab in, for as long as the host runs. */
function keeperOf(tickets: Passes): Doorkeeper {
  const sessions = new Passes(Infinity);
  return {
    signIn(ticket) {
      if (tickets.spend(ticket)) return sessions.issue();
      throw refusal('bad_ticket', 'That link has expired or was used. "gangway open" makes a new one.');
    },
    admit: (session) => (sessions.isValid(session) ? () => {} : null),
  };
}

/** The web panel's own loopback port, which opens when the first link is asked for. */
export class LoopbackPanel {
  private serving: Promise<Serving> | undefined;

  constructor(
    private readonly acceptOwner: SiteParts['acceptOwner'],
    private readonly network: Network,
    private readonly port = 0,
  ) {}

  async link(): Promise<string> {
    this.serving ??= this.listen().catch((error: unknown) => {
      this.serving = undefined;
      throw failure('listen_failed', `The panel cannot be served: ${messageOf(error)}`);
    });
    return (await this.serving).link();
  }

  async close(): Promise<void> {
    await (await this.serving?.catch(() => undefined))?.close();
  }

  private async listen(): Promise<Serving> {
    const { PanelSite } = await import('./site');
    const tickets = new Passes(TICKET_LIFE_MS);
    const site = new PanelSite({ acceptOwner: this.acceptOwner, originOf: loopbackOrigin, keeper: keeperOf(tickets) });
    const server = createServer(site.serve).on('upgrade', site.upgrade);
    await once(server.listen(this.port, '127.0.0.1'), 'listening');
    server.on('error', () => {});
    const { port } = server.address() as AddressInfo;
    const release = this.network.reserveForOwner(port);
    return {
      // The ticket is in the fragment, which browsers do not send and servers do not log.
      link: () => `http://127.0.0.1:${port}/#ticket=${tickets.issue()}`,
      close() {
        server.close().closeAllConnections();
        release();
        return site.close();
      },
    };
  }
}
