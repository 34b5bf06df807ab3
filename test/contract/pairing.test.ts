import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect, pair } from '../support/agent';
import { startHost, startPaired } from '../support/host';

afterEach(() => vi.useRealTimers());

const wrongCodes = (count) => Array.from({ length: count }, (_, index) => `wrong-${index}`);

describe('pairing', () => {
  test('a wrong code leaves the socket open, and the right one may be typed in groups', async () => {
    const { url, owner, notices } = await startHost();
    const agent = await connect(url);
    await expect(agent.call('sys.info')).rejects.toMatchObject({ code: -32000, reason: 'not_authenticated' });
    await expect(agent.call('auth', { code: 'nope' })).rejects.toMatchObject({ code: -32000, reason: 'wrong_code' });
    const { code } = owner.state.pairing;
    expect(code).toMatch(/^\d{6}$/);
    const typed = ` ${code.slice(0, 3)} - ${code.slice(3)}\n`;
    expect(await agent.call('auth', { code: typed, agentId: 'scout' })).toMatchObject({ ok: true, agentId: 'scout' });
    expect(notices).toMatchObject([{ title: 'scout has paired', destination: { pane: 'permissions' } }]);
  });

  test('a token works after a restart until it is revoked, and is stored only as a hash', async () => {
    const first = await startPaired();
    await first.host.close();
    expect(await first.agent.closed).toBe(1001);
    for (const entry of readdirSync(first.dataFolder, { recursive: true, withFileTypes: true })) {
      if (entry.isFile())
        expect(readFileSync(join(entry.parentPath, entry.name)).includes(first.agent.token)).toBe(false);
    }

    const second = await startHost({ root: first.root });
    const agent = await second.resume(first.agent.token);
    expect(await agent.call('agent.whoami')).toMatchObject({ agentId: 'tester' });
    const { code } = second.owner.state.pairing;
    await second.owner.call('agents.revoke', { agentId: first.agent.id });
    expect(await agent.closed).toBe(4003);
    await expect(second.resume(first.agent.token)).rejects.toMatchObject({ reason: 'wrong_token' });
    await expect(pair(second.url, { code })).rejects.toMatchObject({ reason: 'wrong_code' });
  });

  test('ten different wrong codes, over any connections and batches, close pairing', async () => {
    const { url, owner, agent, resume, notices } = await startPaired();
    const { code } = owner.state.pairing;
    const [alone, ...batched] = wrongCodes(10);
    for (let repeat = 0; repeat < 12; repeat++) await expect(pair(url, { code: alone })).rejects.toThrow('Invalid');
    await pair(url, { code });
    const guesser = await connect(url);
    await guesser.exchange(
      JSON.stringify(batched.map((guess, id) => ({ jsonrpc: '2.0', id, method: 'auth', params: { code: guess } }))),
    );

    await expect(pair(url, { code })).rejects.toMatchObject({ reason: 'pairing_closed' });
    expect(notices.at(-1).title).toBe('Pairing is closed');
    await resume(agent.token);
    const fresh = await owner.call('pairing.regenerate');
    await pair(url, { code: fresh.code });
  });

  test('a random code lapses after 30 minutes, even if the computer slept through them', async () => {
    const { url, owner } = await startHost();
    const { code } = owner.state.pairing;
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 30 * 60_000 });
    await expect(pair(url, { code })).rejects.toMatchObject({ reason: 'wrong_code' });
    await pair(url, { code: (await owner.call('host.state')).pairing.code });
  });

  test('the same code and label are the same agent; a later code inherits nothing', async () => {
    const host = await startHost();
    const first = await host.pair('scout');
    await first.call('env.set', { name: 'STEP', value: '1' });
    const again = await host.pair('scout');
    expect(again.id).toBe(first.id);
    expect((await again.call('env.get', { name: 'STEP' })).value).toBe('1');

    await host.owner.call('pairing.regenerate');
    const later = await host.pair('scout');
    expect(later.id).not.toBe(first.id);
    expect((await later.call('env.get', { name: 'STEP' })).exists).toBe(false);
  });

  test('holding the code and the label is no way up', async () => {
    const host = await startHost({ code: 'open sesame' });
    const granted = await host.pair('scout');
    await host.owner.call('agents.setMode', { agentId: granted.id, mode: 'full-access' });
    const impostor = await host.pair('scout');
    expect((await granted.call('agent.whoami')).mode).toBe('full-access');
    expect((await impostor.call('agent.whoami')).mode).toBe('auto');

    await host.owner.call('agents.setMode', { agentId: granted.id, mode: 'read-only' });
    expect((await impostor.call('agent.whoami')).mode).toBe('read-only');
    await expect(pair(host.url, { code: 'open sesame' })).rejects.toMatchObject({ reason: 'pairing_closed' });
  });

  test('Full access falls back to Auto when its time is up', async () => {
    const { owner, agent } = await startPaired();
    await owner.call('agents.setMode', { agentId: agent.id, mode: 'full-access', minutes: 10 });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10 * 60_000 });
    expect((await agent.call('agent.whoami')).mode).toBe('auto');
  });

  test('a stranger has five seconds, and may send only a little', async () => {
    const { url } = await startHost();
    const [silent, loud] = [await connect(url), await connect(url)];
    loud.socket.send('x'.repeat(1024 * 1024));
    expect(await silent.closed).toBe(4001);
    expect([1006, 1009]).toContain(await loud.closed);
  });
});
