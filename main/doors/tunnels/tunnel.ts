import type { TunnelProgram, TunnelState } from '../../../shared/model/remote';
import type { Network } from '../../core/network/network';
import type { AgentEntrance, Entrance } from '../door';
import { type Front, openFront } from './front';
import { Supervisor, type SupervisorParts } from './supervisor';

export interface TunnelParts extends SupervisorParts {
  network: Network;
}

const OFF: TunnelState = { status: 'off', program: null, detail: null };

/** The tunnel that Gangway runs, and with it the public address. Its methods are called one at a time. */
export class Tunnel {
  /** The running tunnel's address. One that the owner runs by hand is not this. */
  url: string | null = null;
  private running: { choice: TunnelProgram | 'auto'; front: Front; supervisor: Supervisor } | undefined;

  constructor(
    private readonly parts: TunnelParts,
    private readonly agents: AgentEntrance,
    private readonly panel: () => Entrance | null,
    private readonly onAddress: () => void,
  ) {}

  /** Starts, stops or replaces the program to match the settings. */
  async follow(): Promise<void> {
    const { tunnel: wanted, tunnelProgram: choice } = this.parts.events.state.settings;
    if (wanted && this.running?.choice === choice) return this.publish(this.parts.events.state.tunnel, this.url);
    await this.stop();
    if (!wanted) return;
    const front = await openFront(this.agents, this.panel, this.parts.network);
    this.publish({ ...OFF, status: 'starting' }, null);
    const supervisor = new Supervisor(this.parts, choice, front.port, (state, url) => this.publish(state, url));
    this.running = { choice, front, supervisor };
  }

  async stop(): Promise<void> {
    // The program goes first: while it runs, it would publish whatever took the port next.
    await this.running?.supervisor.stop();
    this.running?.front.close();
    this.running = undefined;
    this.publish(OFF, null);
  }

  private publish(tunnel: TunnelState, url: string | null): void {
    const { events } = this.parts;
    const moved = url !== this.url;
    this.url = url;
    const publicUrl = url ?? events.state.settings.publicUrl;
    if (publicUrl === events.state.publicUrl && JSON.stringify(tunnel) === JSON.stringify(events.state.tunnel)) return;
    events.set({ tunnel, publicUrl });
    if (moved) this.onAddress();
  }
}
