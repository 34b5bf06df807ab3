// The floor for a round trip: a WebSocket server that sends back what it gets.
import { WebSocketServer } from 'ws';

new WebSocketServer({ host: '127.0.0.1', port: Number(process.argv[2]) }).on('connection', (socket) =>
  socket.on('message', (data) => socket.send(data.toString())),
);
