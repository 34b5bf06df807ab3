import { X509Certificate } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { generatedCertificate } from '../../main/owner/phone/certificate';
import { commandLine } from '../support/cli';
import { browserAt } from '../support/device';
import { writeFiles } from '../support/folders';
import { startHost, tempFolder } from '../support/host';

const NOT_SIGNED_IN = 4401;
const CODE = 'correct-horse-battery';

const onLoopback = (url) => `https://127.0.0.1:${new URL(url).port}/`;
const certificateIn = (dataFolder) => readFileSync(join(dataFolder, 'phone.pem'), 'utf8');

async function withPhone(options) {
  const started = await startHost({ settings: { phone: true, phonePort: 0 }, ...options });
  const { owner, dataFolder } = started;
  const url = onLoopback(await owner.until(({ phone }) => phone.urls[0]));
  const invite = async () => (await owner.call('phone.invite')).invite;
  return { ...started, phoneUrl: url, invite, phone: browserAt(url, certificateIn(dataFolder)) };
}

describe('a device', () => {
  it('enrols once, is remembered through a restart, and is cut off when revoked', async () => {
    const first = await withPhone();
    const { fingerprint } = first.owner.state.phone;
    expect(fingerprint).toBe(new X509Certificate(certificateIn(first.dataFolder)).fingerprint256);
    const invite = await first.invite();
    const { session } = await first.phone.enrol(invite, 'My\nphone');
    expect(await first.phone.enrol(invite)).toEqual({ error: expect.stringContaining('used') });
    expect(first.notices).toMatchObject([{ title: expect.stringMatching(/^My.+phone is enrolled$/) }]);
    await first.host.close();
    expect(readFileSync(join(first.dataFolder, 'gangway.db'), 'latin1')).not.toContain(session);

    const { owner, phone } = await withPhone({ root: first.root });
    expect(owner.state.phone.fingerprint).toBe(fingerprint);
    const visit = await phone.open(session);
    const { devices } = await visit.call('host.state');
    expect(devices).toMatchObject([{ connected: true }]);
    await owner.call('devices.revoke', { id: devices[0].id });
    expect(await visit.closed).toBe(NOT_SIGNED_IN);
    expect(await (await phone.open(session)).closed).toBe(NOT_SIGNED_IN);
  });

  it('is never an agent, a page from elsewhere or the holder of an old invite', async () => {
    const { owner, phone, pair, invite } = await withPhone();
    const { token } = await pair();
    const ticket = new URL((await owner.call('panel.link')).url).hash.split('=')[1];
    const [replaced, expired] = [await invite(), await invite()];
    expect(await phone.enrol(replaced)).toHaveProperty('error');
    for (const secret of [owner.state.pairing.code, token, ticket]) {
      expect(await phone.enrol(secret)).toHaveProperty('error');
      expect(await (await phone.open(secret)).closed).toBe(NOT_SIGNED_IN);
    }
    vi.setSystemTime(Date.now() + 11 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(await phone.enrol(expired)).toHaveProperty('error');

    const { session } = await phone.enrol(await invite());
    await expect(phone.open(session, { origin: 'https://other.example' })).rejects.toThrow('403');
  });

  it('is shown out when phone access is switched off', async () => {
    const { owner, phone, invite } = await withPhone();
    const visit = await phone.open((await phone.enrol(await invite())).session);
    await owner.call('settings.update', { phone: false });
    await visit.closed;
    await expect(phone.fetch('')).rejects.toThrow('fetch failed');
    await expect(invite()).rejects.toMatchObject({ reason: 'phone_off' });
  });
});

it('serves the owner’s own certificate, and keeps the old one if that is no good', async () => {
  const { owner, phoneUrl, phone } = await withPhone();
  const [own, other] = [await generatedCertificate(tempFolder()), await generatedCertificate(tempFolder())];
  const folder = writeFiles(tempFolder(), {
    cert: `\uFEFF${new X509Certificate(own.cert).toString().replaceAll('\n', '\r\n')}`,
    key: own.key,
    otherKey: other.key,
  });
  const use = (cert, key) =>
    owner.call('settings.update', { phoneCertificate: { cert: join(folder, cert), key: join(folder, key) } });
  await expect(use('cert', 'otherKey')).rejects.toThrow('is not its key');
  await expect(use('cert', 'cert')).rejects.toThrow('holds no private key');
  await expect(use('absent', 'key')).rejects.toThrow('absent');
  expect((await phone.fetch('')).ok).toBe(true);

  await use('cert', 'key');
  expect(await owner.call('host.status')).toMatchObject({ phone: { fingerprint: own.fingerprint } });
  expect((await browserAt(phoneUrl, own.cert).fetch('')).ok).toBe(true);
});

describe('an invite code', () => {
  it('stops working after ten wrong guesses, which leave QR invites alone', async () => {
    const { owner, phone, invite } = await withPhone({ invite: { code: CODE } });
    for (let guess = 0; guess < 10; guess++) await phone.enrol(`guess ${guess}`);
    expect(await phone.enrol(CODE)).toHaveProperty('error');
    expect(await owner.until(({ problems }) => problems.invite)).toContain('10 wrong');
    expect(await phone.enrol(await invite())).toHaveProperty('session');
  });

  it.skipIf(process.platform === 'win32')('comes from a private file, and devices are managed by command', async () => {
    const cli = commandLine({ files: { invite: CODE } });
    const file = join(writeFiles(cli.home, { invite: `\uFEFF${CODE}\r\n` }), 'invite');
    const refusal = async (path) => (await cli.run('start', '--port', '0', '--invite-code-file', path)).stderr;
    chmodSync(file, 0o644);
    expect(await refusal(file)).toContain('chmod 600');
    for (const path of [file, join(cli.workspace, 'invite')]) chmodSync(path, 0o600);
    expect(await refusal('invite')).toContain('agents can read it');

    const host = await cli.start(['--invite-code-file', file, '--phone-port', '0']);
    const phone = browserAt(onLoopback((await host.see(/Phone +(https\S+)/))[1]), certificateIn(cli.dataFolder));
    const visit = await phone.open((await phone.enrol('Correct horse — battery ', 'Tablet')).session);
    const [, invite] = (await cli.run('devices', 'add')).stdout.match(/#invite=(\S+)/);
    await phone.enrol(invite, 'Phone');
    expect((await cli.run('devices')).stdout).toMatch(/Tablet \(connected\)\n.*Phone \(last seen/);

    await cli.run('devices', 'revoke', 'tablet');
    expect(await visit.closed).toBe(NOT_SIGNED_IN);
    expect(await phone.enrol(CODE)).toHaveProperty('error');
    expect(host.output.stdout).not.toContain('horse');
  });
});
