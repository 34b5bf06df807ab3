import { lookup, Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';

export const RECORD_TYPES = [
  'A',
  'AAAA',
  'ANY',
  'CAA',
  'CNAME',
  'MX',
  'NAPTR',
  'NS',
  'PTR',
  'SOA',
  'SRV',
  'TXT',
] as const;

/** Addresses come from the system, which also knows the hosts file and VPNs. Other records come from DNS itself. */
export async function queryDns(
  host: string,
  type: (typeof RECORD_TYPES)[number],
  signal: AbortSignal,
): Promise<unknown> {
  if (type === 'A' || type === 'AAAA') {
    const found = await lookup(host, { all: true, family: type === 'A' ? 4 : 6 });
    return found.map(({ address }) => address);
  }
  const resolver = new Resolver();
  const cancel = (): void => resolver.cancel();
  signal.addEventListener('abort', cancel);
  try {
    return await (type === 'PTR' && isIP(host) ? resolver.reverse(host) : resolver.resolve(host, type));
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}
