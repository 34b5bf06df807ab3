// An agent that only wants to get on with its work. It has a thread of its own, so that a busy test does not slow it.
import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { WebSocket } from 'ws';
import { newVersion } from './versions.js';

const { url, token, writes } = workerData;
const socket = new WebSocket(url);
const faults = [];
const waits = [];
const stop = new AbortController();
parentPort.once('message', () => stop.abort());
const lost = once(socket, 'close').then(([code]) => ['{"error":{"message":"Closed with ' + code + '"}}']);
let deliver;
socket.on('message', (data) => deliver([data]));
void lost.then((reply) => (stop.abort(), deliver(reply)));

async function call(method, params) {
  const startedAt = performance.now();
  socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
  const { error } = JSON.parse((await new Promise((resolve) => (deliver = resolve)))[0]);
  waits.push(performance.now() - startedAt);
  if (error) faults.push(`${method}: ${error.message}`);
}

await once(socket, 'open');
await call('auth', { token });
do {
  if (writes) await call('fs.write', { path: 'own.whole', content: newVersion() });
  await call('fs.read', { path: 'notes.txt' });
  if (waits.length <= 3) parentPort.postMessage('working');
  await pause(5);
} while (!stop.signal.aborted);
socket.terminate();
parentPort.postMessage({ faults, waits: waits.slice(3).toSorted((a, b) => a - b) });
