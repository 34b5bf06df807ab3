import { socketUrlOf } from './invitation';

/** The agents' listener. */
export interface ServerState {
  listening: boolean;
  /** Other machines can reach it. */
  lan: boolean;
  port: number;
  /** WebSocket addresses, this machine's first. Empty while stopped. */
  urls: string[];
  /** Why the last start or rebind failed. */
  error: string | null;
}

/** For a code that the owner chooses. */
export const MIN_CODE_LENGTH = 4;

export type PairingState =
  /** `expiresAt` is null for a code that the owner fixed for this run. */
  { open: true; code: string; expiresAt: number | null } | { open: false; reason: string };

export interface SandboxState {
  /** Null for the moment after the start in which it is being tried. */
  on: boolean | null;
  /** What that means for commands and, when it is off, why. */
  detail: string;
}

/** A server that an agent has started in its sandbox. */
export interface SandboxServer {
  agentId: string;
  port: number;
}

/** What a QR code holds: the address most likely to work from another device, and the code. */
export function pairingLink(server: ServerState, publicUrl: string | null, code: string): string {
  const address = publicUrl ? socketUrlOf(publicUrl) : (server.urls[1] ?? server.urls[0] ?? '');
  return `${address.replace(/^ws/, 'oac')}?code=${encodeURIComponent(code)}`;
}
