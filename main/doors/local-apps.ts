import { refusal } from '../../shared/rpc/errors';
import { type Agents, newToken } from '../core/agents';
import type { Pairing } from '../store/agents';
import type { LocalAppStore } from '../store/local-apps';

const TICKET_LIFE_MS = 60_000;

/**
 * The apps on this computer that come in through `gangway mcp`. The owner's account vouches for them in place
 * of a code, and each name is one agent for good, so no token has to be written into an app's settings.
 */
export class LocalApps {
  private readonly tickets = new Map<string, { pairing: Pairing; expiresAt: number }>();

  constructor(
    private readonly store: LocalAppStore,
    private readonly agents: Agents,
  ) {}

  /** Lets one connection in as the app of that name. */
  ticketFor(name: string): string {
    if (this.isRevoked(name)) {
      const advice = 'The owner can connect it again in Home, or with "gangway connect".';
      throw refusal('revoked', `The owner has revoked ${name}. ${advice}`);
    }
    const pairing = this.store.find(name) ?? this.store.add(name, () => this.agents.admit(name));
    const now = Date.now();
    for (const [old, { expiresAt }] of this.tickets) if (expiresAt < now) this.tickets.delete(old);
    const ticket = newToken('gwt');
    this.tickets.set(ticket, { pairing, expiresAt: now + TICKET_LIFE_MS });
    return ticket;
  }

  redeem(ticket: string): Pairing | undefined {
    const found = this.tickets.get(ticket);
    this.tickets.delete(ticket);
    return found && found.expiresAt >= Date.now() && this.store.isPaired(found.pairing) ? found.pairing : undefined;
  }

  isRevoked(name: string): boolean {
    return this.store.find(name) === null;
  }

  /** A revoked app may come back, as a new agent. */
  readmit(name: string): void {
    if (this.isRevoked(name)) this.store.remove(name);
  }
}
