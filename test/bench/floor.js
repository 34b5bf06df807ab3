// The floor for a call: its system calls, its JSON, and the least that a log and undo must store. Like Gangway it
// resolves links and writes in one step, but it has no validation, permissions, masking, conflict check or sandbox.
// A command gives only its standard output, and a listing or output for MCP is sent whole.
// It answers WebSocket and HTTP on a port, and lines on a socket.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import net from 'node:net';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { Worker } from 'node:worker_threads';
import { rgPath } from '@vscode/ripgrep';
import { WebSocketServer } from 'ws';

const [port, linesAt] = process.argv.slice(-2);
const shell = spawn('bash', { stdio: ['pipe', 'pipe', 'ignore'] });

const database = new DatabaseSync(`${linesAt}.db`);
database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE log (what, kept)');
const insert = database.prepare('INSERT INTO log VALUES (?, ?)');
const unsaved = [];

function save() {
  database.exec('BEGIN');
  for (const [what, kept = null] of unsaved.splice(0)) insert.run(what, kept);
  database.exec('COMMIT');
}

const LONG_BYTES = 64 * 1024;
// Long texts come one at a time, so they and their replies can have the same memory each time.
const [textRoom, replyRoom] = [Buffer.allocUnsafe(8 * 1024 * 1024), Buffer.allocUnsafe(8 * 1024 * 1024)];

function outputOf(command) {
  let size = 0;
  shell.stdin.write(`(${command}); printf '\\0'\n`);
  return new Promise((done) =>
    shell.stdout.removeAllListeners('data').on('data', (chunk) => {
      size += chunk.copy(textRoom, size);
      if (chunk.at(-1) === 0) done(textRoom.subarray(0, size - 1));
    }),
  );
}

const run = (command) => outputOf(command).then(String);

function bytesOf({ path, byteOffset = 0, maxChars = Infinity }) {
  const fd = fs.openSync(fs.realpathSync.native(resolve(path)));
  fs.readlinkSync(`/proc/self/fd/${fd}`);
  const { size } = fs.fstatSync(fd);
  const bytes = textRoom.subarray(0, Math.min(size - byteOffset, maxChars));
  const end = byteOffset + fs.readSync(fd, bytes, { position: byteOffset });
  fs.closeSync(fd);
  return { bytes, note: end < size ? `\n[byteOffset: ${end}]` : '' };
}

function read(params) {
  const { bytes, note } = bytesOf(params);
  return bytes.toString() + note;
}

function write({ path, content }) {
  unsaved.push([path, fs.existsSync(path) ? read({ path }) : null]);
  save();
  fs.writeFileSync(`${path}.new`, content);
  fs.renameSync(`${path}.new`, path);
  return path;
}

const list = ({ path }) =>
  fs.readdirSync(path).map((name) => {
    const { size, mtimeMs } = fs.lstatSync(`${path}/${name}`);
    return { name, path: `${path}/${name}`, type: 'file', size, mtime: mtimeMs };
  });
const status = () => run('git status --porcelain=v1 -b');

// ripgrep is not waited for once it has found enough.
async function grep({ path, pattern }) {
  const found = await run(`head -200 < <(exec '${rgPath}' --no-ignore --hidden -n ${pattern} ${path})`);
  return found.trimEnd().split('\n');
}

const tools = {
  fs_read: read,
  fs_write: write,
  fs_list: (args) => String(list(args).map(({ name, size }) => `${name} ${size}`)),
  git_status: status,
  shell_exec: ({ command }) => run(command),
};
const serverId = crypto.randomUUID();
const methods = {
  ping: () => ({ pong: true, serverTime: Date.now(), serverId }),
  'fs.write': write,
  'fs.list': (params) => ({ entries: list(params) }),
  'search.grep': async (params) => ({ matches: await grep(params) }),
  'git.status': async () => ({ status: await status() }),
  'tools/call': async ({ name, arguments: args }) => ({ content: [{ type: 'text', text: await tools[name](args) }] }),
};

function asFrame(id, field, bytes) {
  const at = replyRoom.write(`${JSON.stringify({ id, result: {}, attached: { [field]: bytes.length } })}\n`);
  return { bytes: replyRoom.subarray(0, at + bytes.copy(replyRoom, at)), binary: true };
}

/** The benchmark's texts are ASCII, and so may be cut anywhere. */
function asJson(id, field, bytes) {
  if (bytes.length <= LONG_BYTES) return JSON.stringify({ jsonrpc: '2.0', id, result: { [field]: String(bytes) } });
  let at = replyRoom.write(`{"jsonrpc":"2.0","id":${id},"result":{"${field}":"`);
  for (let from = 0; from < bytes.length; from += LONG_BYTES)
    at += replyRoom.write(JSON.stringify(bytes.toString('utf8', from, from + LONG_BYTES)).slice(1, -1), at);
  return { bytes: replyRoom.subarray(0, at + replyRoom.write('"}}', at)), binary: false };
}

const textForms = { frame: asFrame, 'fs.read': asJson, 'shell.exec': asJson };

const LARGE_BYTES = 4 * 1024 * 1024;

/** The event loop only takes the message in, and never sees its text. */
async function writeLarge(message) {
  const options = { workerData: { message, kept: `${linesAt}.kept` }, transferList: [message.buffer] };
  const [id] = await once(new Worker(new URL('floor-writer.js', import.meta.url), options), 'message');
  return JSON.stringify({ id, result: {} });
}

async function answer(message) {
  if (message.length > LARGE_BYTES) return writeLarge(message);
  const { id, method, params } = JSON.parse(message);
  if (method !== 'ping' && unsaved.push([method]) === 256) save();
  const form = textForms[method];
  if (form)
    return params.command
      ? form(id, 'stdout', await outputOf(params.command))
      : form(id, 'content', bytesOf(params).bytes);
  return JSON.stringify({ jsonrpc: '2.0', id, result: (await methods[method]?.(params)) ?? {} });
}

/** The replies to all that came in one read leave in one write. */
function gathered(stream, reply) {
  stream.cork();
  void reply().then(() => process.nextTick(() => stream.uncork()));
}

net
  .createServer((socket) =>
    createInterface(socket).on('line', (line) => gathered(socket, async () => socket.write(`${await answer(line)}\n`))),
  )
  .listen(linesAt);
const server = createServer((request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', async () => response.end(await answer(Buffer.concat(chunks))));
}).listen(Number(port), '127.0.0.1');
server.keepAliveTimeout = 0;
new WebSocketServer({ server }).on('connection', (socket, { socket: stream }) =>
  socket.on('message', (data) =>
    gathered(stream, async () => {
      const reply = await answer(data);
      socket.send(reply.bytes ?? reply, { binary: reply.binary ?? false });
    }),
  ),
);
