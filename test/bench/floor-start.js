// The floor for starting: Gangway's libraries in one bundle, each used once, and nothing of Gangway.
import { createServer } from 'node:http';
import { DatabaseSync } from 'node:sqlite';
import { program } from 'commander';
import { WebSocketServer } from 'ws';
import { z } from 'zod';

const { port } = program.option('--port <port>').parse().opts();
const database = new DatabaseSync(`${process.env.HOME}/floor.db`);
database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS pairings (code)');

const request = z.object({ id: z.int(), params: z.object({ code: z.string() }) });
new WebSocketServer({ server: createServer().listen(Number(port), '127.0.0.1') }).on('connection', (socket) =>
  socket.on('message', (data) => {
    const { id, params } = request.parse(JSON.parse(data));
    database.prepare('INSERT INTO pairings VALUES (?)').run(params.code);
    socket.send(JSON.stringify({ id, result: {} }));
  }),
);
