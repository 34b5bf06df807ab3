import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { isRegistered } from '../../main/doors/oauth/redirects';
import { startHost } from '../support/host';
import { connectMcp, httpAddress } from '../support/mcp';

const REDIRECT = 'https://app.example/callback';
const VERIFIER = 'v'.repeat(43);

const send = (url, fields) => fetch(url, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual' });
const answerIn = (response) => new URL(response.headers.get('location')).searchParams;

function later(ms) {
  vi.setSystemTime(Date.now() + ms);
  onTestFinished(() => void vi.useRealTimers());
}

/** What an app keeps between runs. */
function appMemory() {
  const kept = {};
  return {
    kept,
    redirectUrl: REDIRECT,
    clientMetadata: { client_name: 'Cloud app', redirect_uris: [REDIRECT] },
    state: () => 'a b&c',
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.consentUrl = url),
    invalidateCredentials: () => void delete kept.tokens,
  };
}

/** A registered client that makes each request by hand. */
async function byHand(client_name = 'Cloud app') {
  const started = await startHost();
  const base = httpAddress(started);
  const register = (metadata) => fetch(`${base}/oauth/register`, { method: 'POST', body: JSON.stringify(metadata) });
  const { client_id } = await (await register({ client_name, redirect_uris: [REDIRECT] })).json();
  const code_challenge = createHash('sha256').update(VERIFIER).digest('base64url');
  const request = { client_id, redirect_uri: REDIRECT, response_type: 'code', code_challenge_method: 'S256' };
  const consentUrl = (changes) =>
    `${base}/oauth/authorize?${new URLSearchParams({ ...request, code_challenge, ...changes })}`;
  const consent = async () =>
    answerIn(await send(consentUrl(), { code: started.owner.state.pairing.code })).get('code');
  const token = async (fields) => (await send(`${base}/oauth/token`, { client_id, ...fields })).json();
  return {
    ...started,
    base,
    register,
    consentUrl,
    consent,
    exchange: (code, changes) => token({ grant_type: 'authorization_code', code, code_verifier: VERIFIER, ...changes }),
    refresh: ({ refresh_token }) => token({ grant_type: 'refresh_token', refresh_token }),
    async works({ access_token }) {
      const headers = { authorization: `Bearer ${access_token}`, 'content-type': 'application/json' };
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'agent_whoami' } });
      return (await fetch(`${base}/mcp`, { method: 'POST', headers, body })).ok;
    },
  };
}

describe('OAuth', () => {
  it('takes the SDK’s client through consent, a refresh, a restart and revocation', async () => {
    const first = await startHost({ files: { a: 'text' } });
    const authProvider = appMemory();
    const { kept } = authProvider;
    // The restart below is quicker than this process could notice a kept connection closing.
    const options = { authProvider, requestInit: { headers: { connection: 'close' } } };
    const transport = () => new StreamableHTTPClientTransport(new URL(`${httpAddress(first)}/mcp`), options);

    const refused = transport();
    await expect(connectMcp(refused)).rejects.toThrow(UnauthorizedError);
    expect(await (await fetch(kept.consentUrl)).text()).toMatch(/Cloud app.*app\.example/s);
    const answer = answerIn(await send(kept.consentUrl, { code: first.owner.state.pairing.code }));
    expect(answer.get('state')).toBe('a b&c');
    await refused.finishAuth(answer);
    const mcp = await connectMcp(transport());
    const read = () => mcp.say('fs_read', { path: 'a' });
    expect(await read()).toBe('text');
    expect(first.notices).toMatchObject([{ title: 'Cloud app has paired' }]);

    const before = kept.tokens;
    later(3_601_000);
    expect(await Promise.all([read(), read(), read()])).toEqual(['text', 'text', 'text']);
    expect(kept.tokens.refresh_token).not.toBe(before.refresh_token);

    await first.host.close();
    for (const name of readdirSync(first.dataFolder).filter((each) => each.startsWith('gangway.db'))) {
      const stored = readFileSync(join(first.dataFolder, name), 'latin1');
      for (const token of [kept.tokens.access_token, ...kept.tokens.refresh_token.split('.')])
        expect(stored.includes(token)).toBe(false);
    }
    const { owner } = await startHost({ root: first.root, port: first.owner.state.server.port });
    expect(await read()).toBe('text');
    later(3_601_000);
    expect(await read()).toBe('text');

    const [agentId, ...others] = Object.keys(owner.state.agents);
    expect(others).toEqual([]);
    await owner.call('agents.revoke', { agentId });
    await expect(read()).rejects.toThrow(UnauthorizedError);
  });

  it('gives tokens only for the right verifier and redirect, once', async () => {
    const { consent, exchange, works } = await byHand();
    const code = await consent();
    expect(await exchange(code, { code_verifier: 'w'.repeat(43) })).toMatchObject({ error: 'invalid_grant' });
    expect(await exchange(code, { redirect_uri: `${REDIRECT}/` })).toMatchObject({ error: 'invalid_grant' });
    expect(await exchange(code, { resource: 'https://other.example/mcp' })).toMatchObject({ error: 'invalid_target' });
    const tokens = await exchange(code);
    expect(await works(tokens)).toBe(true);
    expect(await exchange(code)).toMatchObject({ error: 'invalid_grant' });
    expect(await works(tokens)).toBe(false);

    const stale = await consent();
    later(301_000);
    expect(await exchange(stale)).toMatchObject({ error: 'invalid_grant' });
  });

  it('repeats a refresh for a minute, and then takes a repeat for theft', async () => {
    const { consent, exchange, refresh, works } = await byHand();
    const first = await exchange(await consent());
    const second = await refresh(first);
    expect(await refresh(first)).toEqual(second);
    expect([await works(first), await works(second)]).toEqual([false, true]);
    later(61_000);
    expect(await refresh(first)).toMatchObject({ error: 'invalid_grant' });
    expect(await works(second)).toBe(false);
    expect(await refresh(second)).toMatchObject({ error: 'invalid_grant' });
  });

  it.each(['access_token', 'refresh_token'])('ends a grant when its %s is revoked', async (kind) => {
    const { base, consent, exchange, refresh, works } = await byHand();
    const tokens = await exchange(await consent());
    expect((await send(`${base}/oauth/revoke`, { token: tokens[kind] })).status).toBe(200);
    expect(await works(tokens)).toBe(false);
    expect(await refresh(tokens)).toMatchObject({ error: 'invalid_grant' });
  });

  it('counts wrong codes together with the other doors', async () => {
    const { consentUrl, owner, pair } = await byHand();
    const { code } = owner.state.pairing;
    for (let guess = 0; guess < 9; guess++) expect((await send(consentUrl(), { code: `x${guess}` })).status).toBe(403);
    await expect(pair('other', { code: 'x9' })).rejects.toThrow();
    expect(await (await send(consentUrl(), { code })).text()).toContain('Pairing is closed');
  });

  it('never redirects a request that it cannot trust, and shows names as text', async () => {
    const { consentUrl, register } = await byHand('<b>Bold</b>');
    expect(await (await fetch(consentUrl())).text()).toContain('&lt;b&gt;Bold');
    expect(answerIn(await send(consentUrl(), { cancel: 'yes' })).get('error')).toBe('access_denied');
    const faults = [{ redirect_uri: `${REDIRECT}?x` }, { code_challenge_method: 'plain' }, { client_id: 'unknown' }];
    for (const fault of faults) expect((await send(consentUrl(fault), { cancel: 'yes' })).status).toBe(400);
    for (const uri of ['http://app.example/', 'javascript:void(0)', `${REDIRECT}#x`, 'http://localhost.app.example/'])
      expect(await (await register({ redirect_uris: [uri] })).json()).toMatchObject({ error: 'invalid_redirect_uri' });
  });

  it('lets only a loopback port differ from what was registered', async () => {
    expect(isRegistered('http://127.0.0.1:50123/callback', ['http://127.0.0.1:4000/callback'])).toBe(true);
    const registered = fc.constantFrom(REDIRECT, 'http://localhost:80/callback', 'cursor://app/callback');
    const added = fc.string({ minLength: 1, unit: fc.constantFrom(...'@/.:?#\\a') });
    await fc.assert(
      fc.property(
        registered,
        fc.nat(30),
        added,
        (uri, at, text) => !isRegistered(uri.slice(0, at) + text + uri.slice(at), [uri]),
      ),
    );
  });
});
