import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { failure, messageOf } from '../../../shared/rpc/errors';
import type { Network } from '../../core/network/network';
import type { SiteParts } from './site';

interface Serving {
  link(): string;
  close(): void;
}

/** Any port will do, since SSH may forward the panel from another. */
function loopbackOrigin(host: string): string | null {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host) ? `http://${host}` : null;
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
    (await this.serving?.catch(() => undefined))?.close();
  }

  private async listen(): Promise<Serving> {
    const { PanelSite } = await import('./site');
    const site = new PanelSite({ acceptOwner: this.acceptOwner, originOf: loopbackOrigin });
    const server = createServer(site.serve).on('upgrade', site.upgrade);
    await once(server.listen(this.port, '127.0.0.1'), 'listening');
    server.on('error', () => {});
    const { port } = server.address() as AddressInfo;
    const release = this.network.reserveForOwner(port);
    return {
      link: () => site.link(`http://127.0.0.1:${port}`),
      close() {
        server.close().closeAllConnections();
        site.close();
        release();
      },
    };
  }
}
