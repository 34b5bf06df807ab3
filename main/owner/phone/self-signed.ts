import { hostname } from 'node:os';
import { generate } from 'selfsigned';
import { lanAddresses } from '../../os/network';

const DAY_MS = 86_400_000;
// Apple's systems refuse a server certificate that lasts for more than 825 days.
const GENERATED_LIFE_MS = 800 * DAY_MS;

/** A new certificate for this machine and its key, as PEM. */
export async function selfSigned(): Promise<string> {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'Gangway' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    // A phone's clock may be behind.
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + GENERATED_LIFE_MS),
    extensions: [
      // Installing it on a phone must not let it vouch for any other site.
      { name: 'basicConstraints', cA: false },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: [
          { type: 2, value: hostname() },
          ...['127.0.0.1', ...lanAddresses()].map((ip) => ({ type: 7 as const, ip })),
        ],
      },
    ],
  });
  return `${cert}\n${key}\n`;
}
