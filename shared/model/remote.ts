import { z } from 'zod';

/** In the order in which they are tried. */
export const TUNNEL_PROGRAMS = ['cloudflared', 'ngrok', 'tailscale'] as const;

export type TunnelProgram = (typeof TUNNEL_PROGRAMS)[number];

export const TUNNEL_MAKERS: Record<TunnelProgram, { name: string; download: string }> = {
  cloudflared: { name: 'cloudflared', download: 'https://github.com/cloudflare/cloudflared/releases' },
  ngrok: { name: 'ngrok', download: 'https://ngrok.com/download' },
  tailscale: { name: 'Tailscale Funnel', download: 'https://tailscale.com/download' },
};

export interface TunnelState {
  status: 'off' | 'starting' | 'on' | 'retrying' | 'missing';
  program: TunnelProgram | null;
  /** What holds it up, mostly in the program's own words. */
  detail: string | null;
}

export const PHONE_ROUTES = ['network', 'tunnel'] as const;

export type PhoneRoute = (typeof PHONE_ROUTES)[number];

export interface PhoneState {
  /** Where a device opens the panel, the likeliest first. Empty while it is not served. */
  urls: string[];
  /** The SHA-256 of the certificate. Null through a tunnel, which has its own. */
  fingerprint: string | null;
  error: string | null;
}

/** A browser that the owner has enrolled. */
export interface Device {
  id: string;
  name: string;
  /** The tunnel address that it enrolled at, which is the only one where it works. Null for Gangway's own TLS port. */
  tunnelUrl: string | null;
  enrolledAt: number;
  seenAt: number;
  connected: boolean;
}

export const MAX_DEVICE_NAME = 60;

/** The invite is in the fragment, which browsers do not send and servers do not log. */
export function inviteLink(url: string, invite: string): string {
  return `${url}#invite=${invite}`;
}

const WHOLE_SITE = /^(https?:\/\/[^/@]+)\/(mcp\/?)?$/;
const NOT_A_SITE = 'Give the address of a whole site, such as https://gangway.example.com, without a path.';

/** A site's address as people paste it (bare, as wss://, or with /mcp after it), made into an origin. */
export const publicUrlSchema = z
  .string()
  .trim()
  .transform((text) => (text.includes('://') ? text.replace(/^ws/i, 'http') : `https://${text}`))
  .pipe(z.url({ normalize: true, error: NOT_A_SITE }).regex(WHOLE_SITE, NOT_A_SITE))
  .transform((url) => url.replace(WHOLE_SITE, '$1'));
