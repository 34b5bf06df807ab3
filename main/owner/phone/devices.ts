import { randomUUID } from 'node:crypto';
import { MAX_DEVICE_NAME } from '../../../shared/model/remote';
import { oneLine } from '../../../shared/model/text';
import { failure } from '../../../shared/rpc/errors';
import type { Events } from '../../core/events';
import type { Notices } from '../../core/notices';
import type { DeviceStore } from '../../store/devices';
import { hashOf, newSecret } from '../panel/passes';
import type { Doorkeeper } from '../panel/site';
import type { Invites } from './invites';

/** The browsers that may act as the owner from elsewhere. Only the hashes of their tokens are kept. */
export class Devices {
  private readonly visits = new Set<{ id: string; showOut(): void }>();
  private readonly knowTheCode = new Set<string>();

  constructor(
    private readonly store: DeviceStore,
    readonly invites: Invites,
    private readonly events: Events,
    private readonly notices: Notices,
  ) {
    this.publish();
  }

  /**
   * A token works only by the way that it was given. A tunnel's address can pass to a stranger, whose page could then
   * read the token out of the device's browser.
   */
  keeperOf(tunnelUrl: () => string | null): Doorkeeper {
    return {
      signIn: (invite, name) => this.enrol(invite, name, tunnelUrl()),
      admit: (token, showOut) => {
        const device = this.store.byToken(hashOf(token));
        if (!device || device.tunnelUrl !== tunnelUrl()) return null;
        const visit = { id: device.id, showOut };
        this.visits.add(visit);
        this.seen(device.id);
        return () => void (this.visits.delete(visit) && this.seen(device.id));
      },
    };
  }

  revoke(id: string): void {
    if (!this.events.state.devices.some((device) => device.id === id))
      throw failure('not_found', 'No such device is enrolled.');
    this.store.remove(id);
    for (const visit of this.visits) if (visit.id === id && this.visits.delete(visit)) visit.showOut();
    // Or it could simply enrol again.
    this.invites.withdraw();
    if (this.knowTheCode.delete(id)) this.invites.closeCode('A device that knows it was revoked');
    this.publish();
  }

  private enrol(invite: string, typedName: string, tunnelUrl: string | null): string {
    const id = randomUUID().slice(0, 8);
    if (this.invites.redeem(invite)) this.knowTheCode.add(id);
    const name = oneLine(typedName.trim(), MAX_DEVICE_NAME) || 'Unnamed device';
    const token = newSecret();
    this.store.add({ id, name, tunnelUrl, enrolledAt: Date.now(), seenAt: Date.now() }, hashOf(token));
    this.publish();
    void this.notices.show('devices', {
      title: `${name} is enrolled`,
      body: 'It can now do all that you can in Gangway. If that was not you, revoke it in Settings.',
      urgency: 'normal',
      destination: { pane: 'settings' },
    });
    return token;
  }

  private seen(id: string): void {
    this.store.touch(id);
    this.publish();
  }

  private publish(): void {
    const here = new Set([...this.visits].map(({ id }) => id));
    this.events.set({ devices: this.store.all().map((device) => ({ ...device, connected: here.has(device.id) })) });
  }
}
