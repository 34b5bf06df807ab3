// Runs inside the network namespace: opens the test's ports there, then starts the program.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { splice } from './splice.js';

const [sockets, program, ...args] = process.argv.slice(2);
for (const port of readdirSync(sockets)) {
  const server = createServer({ noDelay: true }, (client) => splice(client, connect(join(sockets, port))));
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
}
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
