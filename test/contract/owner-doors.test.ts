import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { connectToHost } from '../../main/owner/local/client';
import { ROOT } from '../support/cli';
import { startHost, startPaired, tempFolder } from '../support/host';
import { watch } from '../support/owner';

const STATE_CALL = JSON.stringify({ type: 'call', id: 1, method: 'host.state' });

describe('the local socket', () => {
  test('carries calls and events, from a data folder of any depth', async () => {
    const { dataFolder, pair, host } = await startHost({ root: join(tempFolder(), 'deep'.repeat(40)) });
    const client = await connectToHost(dataFolder);
    const owner = await watch(client);
    await (await pair()).call('agent.progress', { status: 'one\u2028two' });
    await owner.until(({ agents }) => Object.values(agents)[0]?.progress?.status === 'one\u2028two');
    expect(statSync(dataFolder).mode & 0o777).toBe(0o700);
    await host.close();
    await client.closed;
    expect(await connectToHost(dataFolder)).toBeNull();
  });

  test.each(['{"key":"wrong"}\n', '{}\n', 'null\n', 'not json\n', 'x'.repeat(5000)])(
    'drops a client without the key (%#)',
    async (hello) => {
      const { dataFolder } = await startHost();
      const socket = connect(JSON.parse(readFileSync(join(dataFolder, 'host.json'), 'utf8')).address);
      socket.write(hello + STATE_CALL + (hello.endsWith('\n') ? '\n' : ''));
      expect(await text(socket)).toBe('');
    },
  );

  test("tells an agent's command the status, and nothing that is the owner's", async () => {
    const { agent, owner, dataFolder } = await startPaired({ mode: 'full-access' });
    const gangway = (args, before = '') =>
      agent.call('shell.exec', {
        command: `${before} "${process.execPath}" "${join(ROOT, 'dist/main/cli.js')}" ${args}`,
        env: { GANGWAY_HOME: dataFolder },
      });
    const [status, ...refused] = await Promise.all([
      gangway('status'),
      gangway('code'),
      gangway('open'),
      gangway('stop', `env -i GANGWAY_HOME="$GANGWAY_HOME"`),
    ]);
    expect(status).toMatchObject({ exitCode: 0, stdout: expect.not.stringContaining(owner.state.pairing.code) });
    for (const result of refused)
      expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('Only the owner') });
  });
});

describe('the web panel', () => {
  async function startPanel() {
    const started = await startHost();
    const { origin, hash } = new URL((await started.owner.call('panel.link')).url);
    return {
      ...started,
      origin,
      ticket: hash.replace('#ticket=', ''),
      signIn: (ticket, headers) =>
        fetch(`${origin}/session`, { method: 'POST', body: JSON.stringify({ ticket }), headers }),
      open: (session, options) => new WebSocket(`${origin}/owner`, ['gangway', session], options),
    };
  }

  test('lets one tab in for each link', async () => {
    const { ticket, signIn, open, workspace } = await startPanel();
    expect((await once(open(ticket), 'close'))[0]).toBe(4401);
    expect((await signIn('guess')).status).toBe(401);
    const { session } = await (await signIn(ticket)).json();
    expect((await signIn(ticket)).status).toBe(401);

    const socket = open(session);
    await once(socket, 'open');
    socket.send(STATE_CALL);
    expect(JSON.parse((await once(socket, 'message'))[0])).toMatchObject({ result: { workspace } });
    socket.send('{');
    expect((await once(socket, 'close'))[0]).toBe(1007);
  });

  test('serves its own pages to its own name only', async () => {
    const { origin, ticket, signIn, open } = await startPanel();
    const statusOf = async (options) => (await once(get(origin, options), 'response'))[0].resume().statusCode;
    expect((await fetch(origin)).headers.get('content-security-policy')).toContain('default-src');
    expect(await statusOf({ path: '/' })).toBe(200);
    expect(await statusOf({ path: '/..%2Fmain%2Fcli.js' })).toBe(404);
    expect(await statusOf({ headers: { host: 'site.test' } })).toBe(403);
    expect((await signIn(ticket, { origin: 'http://site.test' })).status).toBe(403);
    const { session } = await (await signIn(ticket)).json();
    expect((await once(open(session, { origin: 'http://site.test' }), 'error'))[0].message).toContain('403');
  });

  test('says when its port is taken', async () => {
    const panelPort = Number(new URL((await startHost()).url).port);
    const { owner } = await startHost({ panelPort });
    await expect(owner.call('panel.link')).rejects.toThrow(/cannot be served.*in use/);
  });
});
