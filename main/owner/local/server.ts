import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { OwnerMethod } from '../../../shared/owner/api';
import type { FromHost, ToHost } from '../../../shared/owner/wire';
import { refusal } from '../../../shared/rpc/errors';
import type { OwnerContext } from '../context';
import { OwnerSession } from '../session';
import { type Doorplate, doorplatePath, type Hello, readLines, sendLine } from './wire';

// macOS and the BSDs have the shortest limit. A longer path is not refused but cut short.
const MAX_SOCKET_PATH_BYTES = 103;
const MAX_HELLO_BYTES = 4096;

/** All that a process started by an agent may call. A list of what is open stays safe as methods are added. */
const OPEN_TO_AGENTS: readonly string[] = ['host.info', 'host.status', 'host.tools'] satisfies OwnerMethod[];

const NOT_THE_OWNER = refusal(
  'started_by_agent',
  'Only the owner can do this, and this process was started through Gangway. Run it in a terminal of your own.',
).toWire();

function chooseAddress(dataFolder: string): { address: string; remove(): void } {
  if (process.platform === 'win32')
    return { address: `\\\\.\\pipe\\gangway-${randomBytes(16).toString('hex')}`, remove() {} };
  const fits = (path: string): boolean => Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES;
  const usual = join(dataFolder, 'host.sock');
  if (fits(usual)) {
    // Left by a host that crashed: this one holds the folder's lock.
    rmSync(usual, { force: true });
    return { address: usual, remove() {} };
  }
  const parent = fits(join(tmpdir(), 'gangway-XXXXXX', 'host.sock')) ? tmpdir() : '/tmp';
  const address = join(mkdtempSync(join(parent, 'gangway-')), 'host.sock');
  return { address, remove: () => rmSync(dirname(address), { recursive: true, force: true }) };
}

function keyMatches(given: unknown, key: string): boolean {
  const [a, b] = [Buffer.from(typeof given === 'string' ? given : ''), Buffer.from(key)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function serveClient(socket: Socket, key: string, context: OwnerContext): void {
  const deliver = (message: FromHost): void => sendLine(socket, message);
  const session = new OwnerSession(context, deliver);
  let peer: 'stranger' | 'agent' | 'owner' = 'stranger';

  readLines<Hello | ToHost>(socket, (received) => {
    if (peer === 'stranger') {
      const hello = received as Hello;
      if (!keyMatches(hello.key, key)) return void socket.destroy();
      peer =
        hello.marked || context.launcher.started(hello.pid) || context.terminals.mayBeAgents(hello.pid)
          ? 'agent'
          : 'owner';
      return;
    }
    const message = received as ToHost;
    if (peer === 'owner' || (message.type === 'call' && OPEN_TO_AGENTS.includes(message.method)))
      session.receive(message);
    else if (message.type === 'call') deliver({ type: 'error', id: message.id, error: NOT_THE_OWNER });
    else socket.destroy();
  });
  socket.on('data', () => {
    if (peer === 'stranger' && socket.bytesRead > MAX_HELLO_BYTES) socket.destroy();
  });
  socket.on('error', () => {}).once('close', () => session.close());
}

export interface LocalSocket {
  stopListening(): void;
  dropClients(): void;
}

/** Serves the owner API to this account's other processes. */
export async function serveLocalSocket(context: OwnerContext): Promise<LocalSocket> {
  const plate = doorplatePath(context.info.dataFolder);
  const { address, remove } = chooseAddress(context.info.dataFolder);
  const key = randomBytes(32).toString('base64url');
  const clients = new Set<Socket>();
  const server = createServer((socket) => {
    clients.add(socket.once('close', () => clients.delete(socket)));
    serveClient(socket, key, context);
  });
  const stopListening = (): void => {
    rmSync(plate, { force: true });
    server.close();
    remove();
  };

  try {
    await once(server.listen(address), 'listening');
    server.on('error', () => {});
    writeFileSync(`${plate}.new`, JSON.stringify({ address, key } satisfies Doorplate), { mode: 0o600 });
    renameSync(`${plate}.new`, plate);
  } catch (error) {
    stopListening();
    throw error;
  }
  return { stopListening, dropClients: () => clients.forEach((client) => client.destroy()) };
}
