// Pings every 2 ms whether or not the last has been answered, so that a stall counts for as long as it lasts.
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { WebSocket } from 'ws';

const socket = new WebSocket(workerData.url);
const send = (id, method, params) => socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
await once(socket, 'open');
send(0, 'auth', { token: workerData.token });
await once(socket, 'message');

const samples = [];
socket.on('message', (data) => samples.push(performance.now() - JSON.parse(data).id));
const timer = setInterval(() => send(performance.now(), 'ping'), 2);
parentPort.postMessage('ready', []);
await once(parentPort, 'message');
clearInterval(timer);
socket.close();
parentPort.postMessage(samples, []);
