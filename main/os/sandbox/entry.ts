// Runs inside a sandbox: the ordinary spawner, and the sandbox's end of the network. A socket keeps the network in
// which it was made, so handing sockets to the host joins the two without copying a byte through this process.
import { connect, createServer } from 'node:net';
import { HELPER_FLAGS, type PortRequest } from './helper';
import '../spawner/entry';

// An agent that stops its server by the name `node` must not end the whole sandbox.
if (process.platform === 'linux') process.title = 'gangway-helper';

// Below the ports that the system hands out, so that it cannot stand in the place of a server that took one of those.
const PROXY_PORT = 29_417;

// Node would open its debugger on this signal, which any command can send.
process.on('SIGUSR1', () => {});

process.on('message', ({ id, port }: PortRequest) => {
  const addresses = [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ];
  const socket = connect({
    host: 'localhost',
    port,
    autoSelectFamily: true,
    lookup: (_name, _options, done) => done(null, addresses),
  });
  // Paused, so that the greeting of a server that speaks first is left for the host to read.
  socket.pause();
  socket.once('connect', () => process.send?.(id, socket));
  socket.once('error', () => process.send?.(id));
});

if (process.argv.includes(HELPER_FLAGS.ownNetwork)) {
  const proxy = createServer().listen(PROXY_PORT, '127.0.0.1', () =>
    process.send?.('ready', proxy, () => proxy.close()),
  );
} else {
  process.send?.('ready');
}
