import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';

/** Serves a folder as an update feed on loopback, and remembers what was asked. */
export async function serveFeed(folder) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    const name = basename(url.split('?')[0]);
    requests.push({ name, headers });
    createReadStream(join(folder, name))
      .on('error', () => response.writeHead(404).end())
      .pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    requests,
    close: () => void server.close().closeAllConnections(),
  };
}
