import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { PhoneState } from '../../../shared/model/remote';
import type { Settings } from '../../../shared/model/settings';
import type { Network } from '../../core/network/network';
import { bindFailure } from '../../doors/listener';
import { lanAddresses } from '../../os/network';
import type { PanelSite } from '../panel/site';
import { type Certificate, generatedCertificate, suppliedCertificate } from './certificate';

const HANDSHAKE_MS = 10_000;

/** The panel on a TLS port of its own, open to every network that this machine is on. */
export class TlsPort {
  private readonly sockets = new Set<Socket>();
  private readonly server: Server;
  private certificate: Certificate | undefined;
  private release: (() => void) | undefined;

  constructor(
    site: PanelSite,
    private readonly network: Network,
    private readonly dataFolder: string,
  ) {
    this.server = createServer({ handshakeTimeout: HANDSHAKE_MS }, site.serve)
      .on('upgrade', site.upgrade)
      .on('connection', (socket: Socket) => this.sockets.add(socket.once('close', () => this.sockets.delete(socket))))
      .on('error', () => {});
  }

  /** Listens, if it does not yet. The certificate is read each time, so that a renewed one takes over. */
  async serve({ phoneCertificate: files, phonePort: port }: Settings): Promise<void> {
    const certificate = await (files ? suppliedCertificate(files) : generatedCertificate(this.dataFolder));
    if (certificate.cert !== this.certificate?.cert)
      this.server.setSecureContext({ cert: certificate.cert, key: certificate.key });
    this.certificate = certificate;
    if (this.server.listening) return;
    const address = { host: '0.0.0.0', port };
    await once(this.server.listen(address), 'listening').catch((error: unknown) => {
      throw bindFailure(error, address);
    });
    this.release = this.network.reserveForOwner(this.port);
  }

  describe(): Omit<PhoneState, 'error'> {
    if (!this.server.listening || !this.certificate) return { urls: [], fingerprint: null };
    const { names, fingerprint } = this.certificate;
    const hosts = [names, lanAddresses()].find(({ length }) => length > 0) ?? ['127.0.0.1'];
    return { urls: hosts.map((host) => `https://${host}:${this.port}/`), fingerprint };
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
    this.release?.();
  }

  private get port(): number {
    return (this.server.address() as AddressInfo).port;
  }
}
