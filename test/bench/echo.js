// The floor for a round trip: a WebSocket server that sends back what it gets. Of a large message it reads only the id.
import { WebSocketServer } from 'ws';

const reply = (data) => (data.length < 1024 ? data.toString() : `{${/"id":\d+/.exec(data.toString('utf8', 0, 64))}}`);

new WebSocketServer({ host: '127.0.0.1', port: Number(process.argv[2]) }).on('connection', (socket) =>
  socket.on('message', (data) => socket.send(reply(data))),
);
