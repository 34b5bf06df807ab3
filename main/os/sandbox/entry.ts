// Runs inside a sandbox: the ordinary spawner, and the sandbox's end of the network. A socket keeps the network in
// which it was made, so handing sockets to the host joins the two without copying a byte through this process.
import { connect, createServer } from 'node:net';
import { HELPER_FLAGS, type PortRequest } from './helper';
import '../spawner/entry';

// An agent that stops its server by the name `node` must not end the whole sandbox.
if (process.platform === 'linux') process.title = 'gangway-helper';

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
  const proxy = createServer().listen(0, '127.0.0.1', () => process.send?.('ready', proxy, () => proxy.close()));
} else {
  process.send?.('ready');
}
