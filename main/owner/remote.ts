import type { Settings } from '../../shared/model/settings';
import { messageOf } from '../../shared/rpc/errors';
import type { AgentEntrance, Entrance } from '../doors/door';
import type { Tunnel, TunnelParts } from '../doors/tunnels/tunnel';
import { Queue } from '../os/queue';
import type { Phone, PhoneParts } from './phone/phone';

export interface RemoteParts extends TunnelParts, PhoneParts {
  agents: AgentEntrance;
}

// How soon a renewed certificate, a new LAN address or a port that has come free is noticed.
const REVIEW_MS = 60_000;

export function concernsRemote(changes: Partial<Settings>): boolean {
  return Object.keys(changes).some((name) => /^(tunnel|phone|publicUrl)/.test(name));
}

/** The ways in from elsewhere: the tunnel and the phone's panel. Each is loaded when it is first switched on. */
export class Remote {
  private readonly queue = new Queue();
  private tunnel: Tunnel | undefined;
  private phone: Phone | undefined;
  private review: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly parts: RemoteParts) {
    parts.events.set({ publicUrl: parts.events.state.settings.publicUrl });
  }

  /** Makes both match the settings. Nothing opens before the first call, so a host that only runs a prompt stays shut. */
  follow(): Promise<void> {
    return this.queue.run(async () => {
      if (this.closed) return;
      const { events, agents } = this.parts;
      const { settings } = events.state;
      if (settings.tunnel && !this.tunnel) {
        const { Tunnel } = await import('../doors/tunnels/tunnel');
        const panel = (): Entrance | null => this.phone?.tunnelSite ?? null;
        this.tunnel = new Tunnel(this.parts, agents, panel, () => this.phone?.publish());
      }
      if (settings.phone && !this.phone) {
        const { Phone } = await import('./phone/phone');
        this.phone = new Phone(this.parts, () => this.tunnel?.url ?? null);
        this.review = setInterval(() => void this.follow(), REVIEW_MS);
      }
      if (!this.tunnel && events.state.publicUrl !== settings.publicUrl) events.set({ publicUrl: settings.publicUrl });
      await this.tunnel?.follow().then(
        () => events.report('tunnel', null),
        (error: unknown) => events.report('tunnel', `The tunnel cannot start: ${messageOf(error)}`),
      );
      await this.phone?.follow();
    });
  }

  close(): Promise<void> {
    this.closed = true;
    return this.queue.run(async () => {
      clearInterval(this.review);
      await this.phone?.close();
      await this.tunnel?.stop();
    });
  }
}
