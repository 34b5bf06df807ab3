import { lookup } from 'node:dns/promises';
import { describe, expect, test, vi } from 'vitest';
import { startPaired } from '../support/host';
import { serve } from '../support/serve';

vi.mock('node:dns/promises', async (original) => {
  const real = await original();
  return { ...real, lookup: vi.fn(real.lookup) };
});

describe('net.http', () => {
  test('asks once for a host, sends JSON and does not follow a redirect', async () => {
    const { agent, owner } = await startPaired();
    const { url, requests } = await serve((response) =>
      response.writeHead(302, { location: '/next' }).end('{"a":"é"}'),
    );
    const call = agent.call('net.http', { url: `${url}/a?b=1`, method: 'post', body: { n: 1 }, json: true });
    expect(await owner.answer('always')).toMatchObject({
      rules: [{ kind: 'host', host: '127.0.0.1' }],
      detail: expect.stringContaining('{"n":1}'),
    });
    expect(await call).toMatchObject({
      ok: true,
      status: 302,
      statusText: 'Found',
      json: { a: 'é' },
      truncated: false,
    });
    expect(requests).toMatchObject([
      { method: 'POST', url: '/a?b=1', body: '{"n":1}', headers: { 'content-type': 'application/json' } },
    ]);
    expect((await agent.call('net.http', { url })).status).toBe(302);
  });

  test('a yes to a name is no yes to the private address that it leads to', async () => {
    const { agent, owner } = await startPaired();
    const { port, requests } = await serve((response) => response.end());
    lookup.mockResolvedValueOnce([{ address: '127.0.0.1', family: 4 }]);
    const call = expect(agent.call('net.http', { url: `http://Docs.Example.:${port}/` })).rejects.toThrow('said no');
    expect((await owner.answer('once')).effects).toEqual([{ kind: 'network', host: 'docs.example' }]);
    expect((await owner.answer('no')).effects).toEqual([{ kind: 'network', host: '127.0.0.1' }]);
    await call;
    expect(requests).toEqual([]);
  });

  test('a huge reply is cut, and silence or a closed port is a result', async () => {
    const { agent } = await startPaired({ mode: 'full-access' });
    const huge = await serve((response) => response.end('x'.repeat(5_000_000)));
    const { body, truncated } = await agent.call('net.http', { url: huge.url });
    expect([body.length, truncated]).toEqual([2 * 1024 * 1024, true]);

    const stalled = await serve((response) => response.write('half'));
    expect(await agent.call('net.http', { url: stalled.url, timeoutMs: 100 })).toMatchObject({
      ok: false,
      error: 'Timed out after 100 ms',
    });
    stalled.close();
    expect((await agent.call('net.http', { url: stalled.url })).error).toContain('ECONNREFUSED');
  });

  test('what is not an address or a header is refused by name', async () => {
    const { agent } = await startPaired({ mode: 'full-access' });
    const { url } = await serve((response) => response.end());
    await expect(agent.call('net.http', { url: 'file:///notes.txt' })).rejects.toThrow('url: must be an http');
    await expect(agent.call('net.http', { url, headers: { a: 'b\r\nc: d' } })).rejects.toThrow('headers.a');
    await expect(agent.call('net.ping', { host: '-f' })).rejects.toThrow('host: must be a host name');
  });
});

test('net.dns and net.ping answer for this machine', async () => {
  const { agent } = await startPaired({ mode: 'full-access' });
  expect(await agent.call('net.dns', { hostname: 'localhost', recordType: 'a' })).toMatchObject({
    recordType: 'A',
    records: expect.arrayContaining(['127.0.0.1']),
  });
  expect(await agent.call('net.ping', { host: '127.0.0.1', count: 1 })).toMatchObject({ ok: true, count: 1 });
});
