import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';

/** A name that a web page's author cannot point at this machine. */
function isOwnName(name: string): boolean {
  const machine = hostname().toLowerCase();
  return isIP(name.replace(/^\[|\]$/g, '')) !== 0 || ['localhost', machine, `${machine}.local`].includes(name);
}

/**
 * Keeps web pages out. Browsers always say where a page came from; some other clients name the server itself.
 * Agreeing with `Host` is not enough, since a page's own name can be made to resolve here.
 */
export function originIsAllowed({ origin, host }: IncomingHttpHeaders, allowed: readonly string[]): boolean {
  if (origin === undefined) return true;
  if (!URL.canParse(origin)) return false;
  const url = new URL(origin);
  return allowed.includes(url.origin) || (url.host === host?.toLowerCase() && isOwnName(url.hostname));
}

/** Lets a page whose origin is allowed read the reply. True if the request only asked about that, and is answered. */
export function answerPreflight({ method, headers }: IncomingMessage, response: ServerResponse): boolean {
  if (headers.origin === undefined) return false;
  response.setHeader('access-control-allow-origin', headers.origin);
  response.setHeader('access-control-expose-headers', 'www-authenticate, mcp-session-id');
  if (method !== 'OPTIONS') return false;
  response.writeHead(204, { 'access-control-allow-headers': 'authorization, *' }).end();
  return true;
}

/**
 * The address by which a request came, as an origin. Undefined for a name that the owner has not made ours.
 * A tunnel may rewrite `Host` to the local port, but then it adds a forwarding header.
 */
export function addressOf(headers: IncomingHttpHeaders, publicUrl: string | null): string | undefined {
  const direct = URL.canParse(`http://${headers.host}`) ? new URL(`http://${headers.host}`) : undefined;
  const forwarded = headers['x-forwarded-for'] ?? headers['x-forwarded-host'] ?? headers.forwarded;
  if (publicUrl && (forwarded || direct?.host === new URL(publicUrl).host)) return publicUrl;
  return direct && isOwnName(direct.hostname) ? direct.origin : (publicUrl ?? undefined);
}
