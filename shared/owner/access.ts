import type { Mode } from '../model/mode';
import type { PhoneState, TunnelState } from '../model/remote';
import type { SandboxState, ServerState } from '../model/server';
import { method, none } from './method';

/** What anyone on the owner's account may know. It holds neither the code nor what agents said. */
export interface HostStatus {
  server: ServerState;
  publicUrl: string | null;
  tunnel: TunnelState;
  phone: PhoneState;
  workspace: string;
  mode: Mode;
  sandbox: SandboxState;
  paused: boolean;
  pairingOpen: boolean;
  agents: { label: string; mode: Mode; connected: boolean }[];
  approvals: number;
  questions: number;
  problems: string[];
}

export const accessApi = {
  'host.status': method<HostStatus>()(none),
  /** A link that signs one browser tab in to the web panel. It is a secret: never write it to a log. */
  'panel.link': method<{ url: string }>()(none),
};
