import type { PhoneState } from '../../../shared/model/remote';
import { messageOf } from '../../../shared/rpc/errors';
import type { Events } from '../../core/events';
import type { Network } from '../../core/network/network';
import { PANEL_PATH } from '../../doors/tunnels/front';
import { PanelSite, type SiteParts } from '../panel/site';
import type { Devices } from './devices';
import { TlsPort } from './tls-port';

export interface PhoneParts {
  events: Events;
  network: Network;
  devices: Devices;
  dataFolder: string;
  acceptOwner: SiteParts['acceptOwner'];
}

/** The panel for enrolled devices, by the route that the owner chose. Its methods are called one at a time. */
export class Phone {
  private serving: { at: number | 'tunnel'; site: PanelSite; port: TlsPort | null } | undefined;
  private error: string | null = null;

  constructor(
    private readonly parts: PhoneParts,
    private readonly tunnelUrl: () => string | null,
  ) {}

  /** What the tunnel is to serve, if anything. */
  get tunnelSite(): PanelSite | null {
    return this.serving?.at === 'tunnel' && this.tunnelUrl() ? this.serving.site : null;
  }

  /** Opens, moves or closes the panel to match the settings. A failure is published, not thrown. */
  async follow(): Promise<void> {
    const { settings } = this.parts.events.state;
    const at = settings.phoneRoute === 'tunnel' ? 'tunnel' : settings.phonePort;
    if (!settings.phone || this.serving?.at !== at) await this.close();
    this.error = null;
    if (settings.phone) {
      this.serving ??= this.open(at);
      await this.serving.port?.serve(settings).catch((error: unknown) => (this.error = messageOf(error)));
    }
    this.publish();
  }

  async close(): Promise<void> {
    if (!this.serving) return;
    const { site, port } = this.serving;
    this.serving = undefined;
    this.parts.devices.invites.withdraw();
    await Promise.all([site.close(), port?.close()]);
  }

  publish(): void {
    const { events } = this.parts;
    const phone = this.describe();
    if (JSON.stringify(phone) !== JSON.stringify(events.state.phone)) events.set({ phone });
  }

  private describe(): PhoneState {
    const none = { urls: [], fingerprint: null, error: this.error };
    if (this.serving?.at !== 'tunnel') return { ...none, ...this.serving?.port?.describe() };
    const url = this.tunnelUrl();
    if (url) return { ...none, urls: [url + PANEL_PATH] };
    const { tunnel } = this.parts.events.state.settings;
    return {
      ...none,
      error: tunnel ? 'The panel is waiting for the tunnel.' : 'Turn the tunnel on to serve the panel through it.',
    };
  }

  private open(at: number | 'tunnel'): NonNullable<Phone['serving']> {
    const { acceptOwner, devices, network, dataFolder } = this.parts;
    if (at === 'tunnel') {
      const site = new PanelSite({ acceptOwner, originOf: this.tunnelUrl, keeper: devices.keeperOf(this.tunnelUrl) });
      return { at, site, port: null };
    }
    // Any name will do: a page under a stranger's name has neither the certificate nor a device's token.
    const originOf = (host: string): string => `https://${host}`;
    const site = new PanelSite({ acceptOwner, originOf, keeper: devices.keeperOf(() => null) });
    return { at, site, port: new TlsPort(site, network, dataFolder) };
  }
}
