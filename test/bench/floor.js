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

function run(command) {
  const chunks = [];
  shell.stdin.write(`(${command}); printf '\\0'\n`);
  return new Promise((done) =>
    shell.stdout.removeAllListeners('data').on('data', (chunk) => {
      chunks.push(chunk);
      if (chunk.at(-1) === 0) done(Buffer.concat(chunks).subarray(0, -1).toString());
    }),
  );
}

function read({ path, byteOffset = 0, maxChars = Infinity }) {
  const fd = fs.openSync(fs.realpathSync.native(resolve(path)));
  fs.readlinkSync(`/proc/self/fd/${fd}`);
  const { size } = fs.fstatSync(fd);
  const bytes = Buffer.allocUnsafe(Math.min(size - byteOffset, maxChars));
  const end = byteOffset + fs.readSync(fd, bytes, { position: byteOffset });
  fs.closeSync(fd);
  return bytes.toString() + (end < size ? `\n[byteOffset: ${end}]` : '');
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
  'fs.read': (params) => ({ content: read(params) }),
  'fs.write': write,
  'fs.list': (params) => ({ entries: list(params) }),
  'search.grep': async (params) => ({ matches: await grep(params) }),
  'git.status': async () => ({ status: await status() }),
  'shell.exec': async ({ command }) => ({ stdout: await run(command) }),
  'tools/call': async ({ name, arguments: args }) => ({ content: [{ type: 'text', text: await tools[name](args) }] }),
};

/** The text is decoded, as it must be to be searched for secrets. */
async function asFrame({ id, params }) {
  const [field, content] = params.command ? ['stdout', await run(params.command)] : ['content', read(params)];
  const length = Buffer.byteLength(content);
  const head = `${JSON.stringify({ id, result: {}, attached: { [field]: length } })}\n`;
  const frame = Buffer.allocUnsafe(head.length + length);
  frame.write(content, frame.write(head));
  return frame;
}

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
  if (method === 'frame') return asFrame({ id, params });
  if (method !== 'ping' && unsaved.push([method]) === 256) save();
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
  socket.on('message', (data) => gathered(stream, async () => socket.send(await answer(data)))),
);
