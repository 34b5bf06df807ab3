import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { timingSafeEqual } from 'hono/utils/buffer';
import { failure, messageOf, RpcError } from '../../shared/rpc/errors';
import { cardOf } from './identity';
import type { Worker } from './worker';

const RECENT_TASKS = 50;
const HEADERS = {
  'content-security-policy': "default-src 'none'; sandbox",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};
// Whoever holds the office's token is not thereby the owner, so no link to the panel is given here.
const POINTER =
  'The console and the test lab are in the Office pane. On this machine, open the app or add --open to the worker command.\n';

/** As a bearer token, or as the password that a browser asks for. */
function credentialIn(authorization = ''): string {
  const [, scheme = '', value = ''] = /^(\w+) +(.*)$/.exec(authorization) ?? [];
  return scheme.toLowerCase() === 'basic'
    ? Buffer.from(value, 'base64')
        .toString()
        .replace(/^[^:]*:/, '')
    : value;
}

function routes({ config, board, tasks, files }: Worker): Hono {
  const app = new Hono();
  const card = (context: Context): Response => context.json(cardOf(config, board.state.siteUrl ?? ''));
  /** Always as a download, so that a page that an agent wrote never runs under this origin. */
  async function download(context: Context, taskId: string, path: string | null): Promise<Response> {
    const stream = await files.stream(tasks.latest(taskId), path);
    const name = encodeURIComponent(basename(path ?? `${taskId}.zip`).toWellFormed()).replace(/['()*]/g, '_');
    return context.body(Readable.toWeb(stream) as ReadableStream, 200, {
      'content-type': path === null ? 'application/zip' : 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${name}`,
    });
  }

  app.use(async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    await next();
  });
  app.on('GET', ['/', '/test'], (context) => context.text(POINTER));
  app.get('/api/info', card).get('/.well-known/agent-card.json', card);
  app.get('/health', (context) => {
    const { connection, mcp, tasks: queue, messages } = board.state;
    const ok = connection.state !== 'replaced';
    return context.json({ ok, office: connection.state, mcp: mcp.state, tasks: queue, messages }, ok ? 200 : 503);
  });

  app.use(async (context, next) => {
    if (await timingSafeEqual(credentialIn(context.req.header('authorization')), config.site.token)) return next();
    const error = "Send the worker's token as a bearer token, or as the password.";
    return context.json({ ok: false, error }, 401, { 'www-authenticate': 'Basic realm="Gangway worker"' });
  });
  app.get('/api/status', (context) =>
    context.json({ ok: true, ...board.state, recentTasks: tasks.recent(RECENT_TASKS) }),
  );
  app.get('/workspace/:zip{[^/]+\\.zip}', (context) =>
    download(context, basename(context.req.param('zip'), '.zip'), null),
  );
  app.get('/workspace/:taskId/:path{.+}', (context) =>
    download(context, context.req.param('taskId'), context.req.param('path')),
  );
  app.onError((error, context) =>
    context.json(
      { ok: false, error: error.message },
      error instanceof RpcError && error.reason === 'not_found' ? 404 : 500,
    ),
  );
  return app;
}

export async function serveSite(worker: Worker): Promise<{ url: string; close(): Promise<void> }> {
  const { host, port: wanted } = worker.config.site;
  const server = createServer(getRequestListener(routes(worker).fetch, { overrideGlobalObjects: false }));
  await once(server.listen(wanted, host), 'listening').catch((error: unknown) => {
    throw failure(
      'listen_failed',
      `The worker cannot listen on ${host}:${wanted} (${messageOf(error)}). Set another PORT or HOST.`,
    );
  });
  server.on('error', () => {});
  const { address, port } = server.address() as AddressInfo;
  const release = worker.services.network.reserveForOwner(port);
  const shown = ['0.0.0.0', '::'].includes(address) ? '127.0.0.1' : address;
  return {
    url: `http://${isIPv6(shown) ? `[${shown}]` : shown}:${port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
      release();
    },
  };
}
