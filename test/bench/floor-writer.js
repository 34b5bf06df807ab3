// The floor for a large write: a thread that parses the message, keeps the old file and writes the new one.
import fs from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';

const { id, params } = JSON.parse(Buffer.from(workerData.message.buffer).toString());
if (fs.existsSync(params.path)) fs.copyFileSync(params.path, workerData.kept);
fs.writeFileSync(`${params.path}.new`, params.content);
fs.renameSync(`${params.path}.new`, params.path);
parentPort.postMessage(id, []);
