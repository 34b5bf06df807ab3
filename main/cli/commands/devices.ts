import { inviteLink } from '../../../shared/model/remote';
import { failure } from '../../../shared/rpc/errors';
import { withHost } from '../attach';
import { clockTime } from '../describe';
import { print, table } from '../output';
import { qrLines } from '../qr';

export async function list(flags: { json?: true }): Promise<void> {
  const { devices } = await withHost((owner) => owner.call('host.state'));
  if (flags.json) return print(JSON.stringify(devices, null, 2));
  if (devices.length === 0) return print('No device is enrolled. "gangway devices add" shows a QR code to scan.');
  const seen = ({ connected, seenAt }: (typeof devices)[number]): string =>
    connected ? 'connected' : `last seen ${new Date(seenAt).toLocaleString()}`;
  print(...table(devices.map((device) => [device.id, `${device.name} (${seen(device)})`])));
}

export async function add(): Promise<void> {
  const { invite, urls, expiresAt, fingerprint } = await withHost(async (owner) => ({
    ...(await owner.call('phone.invite')),
    fingerprint: (await owner.call('host.state')).phone.fingerprint,
  }));
  const links = urls.map((url) => inviteLink(url, invite));
  if (!process.stdout.isTTY) return print(...links);
  print(...qrLines(links[0] ?? ''), '', ...links, '');
  print(`Open it on one device before ${clockTime(expiresAt).slice(0, 5)}. That device can then do all that you can.`);
  if (fingerprint)
    print(`If its browser warns of the certificate, check that the SHA-256 fingerprint is\n${fingerprint}`);
}

export function revoke(named: string): Promise<void> {
  return withHost(async (owner) => {
    const { devices } = await owner.call('host.state');
    const wanted = named.trim().toLowerCase();
    const [device, another] = devices.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted);
    if (!device) throw failure('not_found', `No device is called ${named}. "gangway devices" lists them.`);
    if (another) throw failure('ambiguous', `Several devices are called ${named}. Give an id from "gangway devices".`);
    await owner.call('devices.revoke', { id: device.id });
    print(`Revoked ${device.name}.`);
  });
}
