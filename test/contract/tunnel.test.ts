import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { trySignal } from '../../main/os/process-tree';
import { publicUrlSchema } from '../../shared/model/remote';
import { connect } from '../support/agent';
import { commandLine } from '../support/cli';
import { browserAt } from '../support/device';
import { startHost, tempFolder } from '../support/host';
import { httpAddress, tokenFor } from '../support/mcp';
import { installTunnels } from '../support/tunnel';

async function withTunnels(options) {
  const programs = await installTunnels(tempFolder());
  vi.stubEnv('PATH', programs.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const started = await startHost(options);
  const { owner } = started;
  const address = () => owner.until(({ tunnel, publicUrl }) => tunnel.status === 'on' && publicUrl);
  const visit = (url, more) => connect(url.replace('http', 'ws'), { ca: programs.ca, ...more });
  return { ...started, ...programs, address, visit };
}

describe.skipIf(process.platform === 'win32').each(['cloudflared', 'ngrok', 'tailscale'])('%s', (tunnelProgram) => {
  it('says what is wrong, lets agents in, comes back if it dies, and ends with the host', async () => {
    const { host, owner, address, visit, pid, trouble, ca } = await withTunnels({ files: { a: 'text' } });
    writeFileSync(trouble, 'Not logged in.');
    const short = owner.state.pairing.code;
    await owner.call('settings.update', { tunnel: true, tunnelProgram });
    const failed = await owner.until(({ tunnel }) => tunnel.status === 'retrying' && tunnel);
    expect(failed).toEqual({ status: 'retrying', program: tunnelProgram, detail: 'Not logged in.' });
    rmSync(trouble);

    const url = await address();
    const agent = await visit(url, { origin: url });
    await expect((await visit(url)).call('auth', { code: short })).rejects.toMatchObject({ reason: 'wrong_code' });
    expect(owner.state.pairing.code).toMatch(/^\d{8}$/);
    const { token } = await agent.call('auth', { code: owner.state.pairing.code });
    const metadata = await browserAt(url, ca).fetch('/.well-known/oauth-authorization-server');
    expect(await metadata.json()).toMatchObject({ issuer: url });

    process.kill(pid(), 'SIGKILL');
    await owner.until(({ publicUrl }) => publicUrl === null);
    const again = await visit(await address());
    await again.call('auth', { token });
    expect(await again.call('fs.read', { path: 'a' })).toMatchObject({ content: 'text' });

    await host.close();
    expect(trySignal(pid(), 0)).toBe(false);
  });
});

describe.skipIf(process.platform === 'win32')('a tunnel', () => {
  it('drops an MCP agent when switched off, though that holds no socket', async () => {
    const started = await withTunnels({ settings: { tunnel: true } });
    const { owner, address, ca } = started;
    const headers = { authorization: `Bearer ${await tokenFor(started)}`, 'content-type': 'application/json' };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'agent_whoami' } });
    await browserAt(await address(), ca).fetch('/mcp', { method: 'POST', headers, body });
    const connectedAt = async () => Object.values((await owner.call('host.state')).agents)[0].connectedAt;
    expect(await connectedAt()).not.toBeNull();
    await owner.call('settings.update', { tunnel: false });
    expect(await connectedAt()).toBeNull();
  });

  it('lets nobody in while the server is stopped, and drops its agents when switched off', async () => {
    const { owner, address, visit, pid, pair } = await withTunnels({ settings: { tunnel: true } });
    const url = await address();
    await owner.call('server.stop');
    await expect(visit(url)).rejects.toThrow('503');
    await owner.call('server.start');

    const [local, remote] = [await pair('local'), await visit(url)];
    await remote.call('auth', { code: owner.state.pairing.code });
    await owner.call('settings.update', { tunnel: false });
    await remote.closed;
    expect(trySignal(pid(), 0)).toBe(false);
    expect(await local.call('agent.whoami')).toMatchObject({ agentId: 'local' });
  });

  it('carries the panel only when the phone is sent that way, and never on the agents’ port', async () => {
    const started = await withTunnels({ settings: { tunnel: true } });
    const { owner, address, ca, pid } = started;
    const phone = browserAt(`${await address()}/panel/`, ca);
    expect((await phone.fetch('')).status).toBe(404);

    await owner.call('settings.update', { phone: true, phoneRoute: 'tunnel' });
    expect(await (await phone.fetch('')).text()).toContain('<script');
    expect((await fetch(`${httpAddress(started)}/panel/`)).status).toBe(404);
    const { session } = await phone.enrol((await owner.call('phone.invite')).invite);
    expect(await (await phone.open(session)).call('host.status')).toMatchObject({ tunnel: { status: 'on' } });

    // The old address may now be a stranger's.
    process.kill(pid(), 'SIGKILL');
    await owner.until(({ publicUrl }) => publicUrl === null);
    expect(await (await browserAt(`${await address()}/panel/`, ca).open(session)).closed).toBe(4401);
  });

  it('is shown by the command line, and ends with a host that is killed', async () => {
    const { PATH, pid } = await installTunnels(tempFolder());
    const cli = commandLine({ env: { PATH } });
    const host = await cli.start(['--tunnel']);
    const [, url] = await host.see(/Public +(wss:\S+)/);
    expect((await cli.run('status')).stdout).toContain(url);
    await (await cli.inTerminal([])).see(/● Public[^]*Public +wss:/);
    host.child.kill('SIGKILL');
    await expect.poll(() => trySignal(pid(), 0), { timeout: 30_000 }).toBe(false);
  });

  it('says how to get a program, and never runs one from the workspace', async () => {
    const cli = commandLine({ env: { SHELL: '/bin/false' } });
    await installTunnels(join(cli.workspace, 'bin'));
    const host = await cli.start(['--tunnel', 'ngrok'], { env: { ...cli.env, PATH: join(cli.workspace, 'bin') } });
    await host.see('Install ngrok (https://ngrok.com/download)');
  });
});

describe('a tunnel that the owner runs', () => {
  it('lengthens the code, and makes its address the host’s own', async () => {
    const host = await commandLine().start(['--public-url', 'Gangway.example']);
    await host.see('https://gangway.example/mcp');
    expect(host.code).toMatch(/^\d{8}$/);
    await (await connect(host.url, { origin: 'https://gangway.example' })).close();
    const headers = { 'x-forwarded-for': '203.0.113.1' };
    const metadata = await fetch(`${httpAddress(host)}/.well-known/oauth-authorization-server`, { headers });
    expect(await metadata.json()).toMatchObject({ issuer: 'https://gangway.example' });
  });

  it('takes the address as people paste it', () => {
    for (const text of [' a.example ', 'wss://a.example/', 'HTTPS://A.example:443/mcp'])
      expect(publicUrlSchema.parse(text)).toBe('https://a.example');
    for (const text of ['', 'https://a.example/app', 'ftp://a.example', 'https://me:word@a.example', 'a b'])
      expect(publicUrlSchema.safeParse(text).error?.issues[0].message, text).toContain('whole site');
  });
});
