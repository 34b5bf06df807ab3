import type { Launcher } from '../../os/launcher';
import type { Caller, Overlay } from '../caller';
import type { Environments } from '../environment';
import type { Dial } from '../network/network';
import { marking, type Venue } from './venue';

export interface SandboxParts {
  launcher: Launcher;
  environments: Environments;
}

export interface VenueRequest {
  /** False asks to run outside. */
  sandbox?: boolean | null;
  overlay?: Overlay;
}

/** Decides where each agent's processes run. */
export class Sandboxes {
  constructor(private readonly parts: SandboxParts) {}

  async venueFor(caller: Caller, { overlay = caller.env }: VenueRequest = {}): Promise<Venue> {
    const { launcher, environments } = this.parts;
    const env = await environments.forAgent(overlay);
    return {
      confinement: 'unavailable',
      env,
      mark: marking('unavailable'),
      enter: async () => ({ launcher, env }),
      explain: async () => undefined,
    };
  }

  /** The way to a server that listens on this port inside the caller's sandbox, if one does. */
  serverAt(_caller: Caller, _port: number): Dial | undefined {
    return undefined;
  }
}
