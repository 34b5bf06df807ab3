import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import JSZip from 'jszip';
import { WebSocketServer } from 'ws';

export const OFFICE_TOKEN = 'office-Token-4f9c2b7a1e';

const STATES = ['accepted', 'working', 'progress', 'completed', 'failed'];
const MCP_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26'];
const MCP_TOOLS = ['get_context', 'list_files', 'read_file', 'list_agents', 'conversation_summary'];

const message = (role, text) => ({
  messageId: randomUUID(),
  role,
  parts: [{ kind: 'text', mimeType: 'text/plain', text }],
});
const textOf = (sent) => sent?.parts?.map(({ text }) => text).join('') ?? '';

export async function unzip(bytes) {
  const { files } = await JSZip.loadAsync(bytes, { checkCRC32: true });
  const entries = Object.values(files).map(async (file) => [file.name, await file.async('string')]);
  return Object.fromEntries(await Promise.all(entries));
}

/**
 * An AI Agent Office that closes the socket wherever the real one does, and lists each such mistake in `violations`.
 * It also counts what the real one would forgive: a second final update. Set `onUpload(task)` to delay an upload or
 * to give it a status, and `routes[path]` to serve more of the API. Call `close` at the end.
 */
export async function startOffice({ tls } = {}) {
  const changes = new EventEmitter().setMaxListeners(0);
  const changed = () => changes.emit('change');
  const workers = new Map();
  const tasks = new Map();
  const office = { workers, tasks, violations: [], registrations: 0, pings: 0, probes: [], mcpCalls: [], routes: {} };

  function end(task, state) {
    task.state ??= state;
    changed();
  }

  function update(worker, { taskId, inReplyTo, status, message: said, error, uploadedArtifactIds, artifacts }) {
    const task = tasks.get(taskId);
    if (task?.worker !== worker) return 'an update for an unknown task';
    if (inReplyTo !== undefined && inReplyTo !== task.messageId) return 'a wrong inReplyTo';
    if (!STATES.includes(status?.state) || said?.role !== 'agent' || textOf(said).length > 100_000)
      return 'a bad update';
    if (task.final) return 'an update after the final one';
    if (uploadedArtifactIds?.some((id) => !task.uploads.has(id))) return 'an artifact that was not uploaded';
    if (status.state === 'failed' && (!error?.message || uploadedArtifactIds || artifacts)) return 'a bad failure';
    task.updates.push(status.state);
    if (status.state === 'completed' || status.state === 'failed') {
      task.final = { text: textOf(said), error, artifacts, zip: task.uploads.get(uploadedArtifactIds?.[0] ?? 'older') };
      end(task, status.state);
    }
    worker.send({ type: 'task_update_ack', taskId, state: task.state ?? 'working' });
  }

  function register(worker, { type, credentials, worker: identity }) {
    if (type !== 'register' || credentials?.token !== OFFICE_TOKEN) return 'no valid registration';
    if (!/^[A-Za-z0-9][A-Za-z0-9 _-]{0,99}$/.test(identity.name) || !/^wss?:\/\/[^@]+$/.test(identity.url))
      return 'a bad identity';
    workers.get(identity.name)?.socket.close(4001, 'replaced');
    workers.set(identity.name, Object.assign(worker, { identity }));
    office.registrations++;
    worker.send({ type: 'registered', connectionId: randomUUID(), worker: { ...identity, status: 'connected' } });
  }

  function receive(worker, frame) {
    if (!worker.identity) return register(worker, frame);
    if (frame.type === 'task_update') return update(worker, frame);
    if (frame.type === 'ping') return void (office.pings++, worker.send({ type: 'pong', at: Date.now() }));
    if (frame.type !== 'direct_message_response') return `the unknown type ${frame.type}`;
    const answer = worker.questions.get(frame.inReplyTo);
    if (!answer || !textOf(frame.message).trim() || frame.taskId || frame.status) return 'a bad direct reply';
    worker.questions.delete(frame.inReplyTo);
    worker.send({ type: 'direct_message_ack', messageId: frame.inReplyTo, state: 'completed' });
    answer(textOf(frame.message));
  }

  function mcp({ headers, method: verb }, body, taskId) {
    const task = tasks.get(taskId);
    const token = taskId === 'worker-connectivity' ? OFFICE_TOKEN : !task?.state && task?.mcpToken;
    if (headers.authorization !== `Bearer ${token}`) return [401, { ok: false }];
    if (verb !== 'POST') return [405, {}];
    if (!MCP_VERSIONS.includes(headers['mcp-protocol-version'] ?? MCP_VERSIONS[0]))
      return [400, { error: 'Bad version' }];
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return [202];
    const inputSchema = { type: 'object', properties: { projectId: { type: 'string' } } };
    if (method === 'tools/call') office.mcpCalls.push([taskId, params.name]);
    const result = {
      initialize: {
        protocolVersion: MCP_VERSIONS[0],
        capabilities: { tools: {} },
        serverInfo: { name: 'office', version: '1' },
      },
      'tools/list': { tools: MCP_TOOLS.map((name) => ({ name: `project_${name}`, description: name, inputSchema })) },
      'tools/call': { content: [{ type: 'text', text: `The office's answer to ${params?.name}.` }] },
    }[method];
    return [200, { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Unknown' } }) }];
  }

  async function respond(request) {
    const { pathname, searchParams: query } = new URL(request.url, office.origin);
    const { authorization, 'content-type': type } = request.headers;
    const body = await buffer(request);
    if (pathname.startsWith('/mcp/')) return mcp(request, body, pathname.split('/').at(-1));
    if (pathname === '/api/worker-artifacts') {
      const task = tasks.get(query.get('taskId'));
      const status = await office.onUpload?.(task);
      if (!task || task.state || authorization !== `Bearer ${task.uploadToken}`)
        return [401, { ok: false, error: 'No' }];
      if (type !== 'application/octet-stream' || query.get('name') !== `${task.id}.zip`) return [415, { ok: false }];
      if (status) return [status, { ok: false, error: 'The disk is full' }];
      const artifactId = `artifact-${randomUUID()}`;
      task.uploads.set(artifactId, body);
      return [200, { ok: true, artifactId }];
    }
    if (authorization !== `Bearer ${OFFICE_TOKEN}`) return [401, { ok: false }];
    if (pathname !== '/api/workspace-upload') return office.routes[pathname]?.(query, body) ?? [404, { ok: false }];
    if (query.get('name') === 'test.md') office.probes.push(request.headers['x-agent-name']);
    else if (type === 'application/zip') tasks.get(request.headers['x-office-task-id']).uploads.set('older', body);
    return [200, { ok: true, relativePath: query.get('name'), size: body.length }];
  }

  const server = (tls ? createSecureServer : createServer)(tls ?? {}, async (request, response) => {
    const [status, json] = await respond(request).catch(() => [400, {}]);
    if (status === 'reset') response.destroy();
    else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    changed();
  });
  const sockets = new WebSocketServer({ server, path: '/ws/workers', maxPayload: 2 * 1024 * 1024 });
  sockets.on('connection', (socket) => {
    const worker = { socket, questions: new Map(), send: (frame) => socket.send(JSON.stringify(frame)) };
    socket.on('error', (error) => office.violations.push(error.message));
    socket.on('message', (data) => {
      const error = receive(worker, JSON.parse(data));
      if (error) {
        office.violations.push(error);
        worker.send({ type: 'error', error });
        socket.close(4002);
      }
      changed();
    });
    socket.on('close', () => {
      if (workers.get(worker.identity?.name) === worker) workers.delete(worker.identity.name);
      for (const task of tasks.values()) if (task.worker === worker) end(task, 'dropped');
      for (const answer of worker.questions.values()) answer(null);
      changed();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `${tls ? 's' : ''}://127.0.0.1:${server.address().port}`;

  async function until(pick) {
    for (;;) {
      const found = pick();
      if (found) return found;
      await once(changes, 'change');
    }
  }

  return Object.assign(office, {
    url: `ws${address}`,
    origin: `http${address}`,
    until,
    worker: (name) => until(() => workers.get(name)),
    /** `fields` replace those of the frame. The task's `ended` settles with it, once it has a `state`. */
    assign(worker, text, { id = `task-${tasks.size + 1}`, ...fields } = {}) {
      const sent = message('manager', text);
      const [uploadToken, mcpToken] = [`upload-${randomUUID()}`, `mcp-${randomUUID()}`];
      const task = { id, worker, messageId: sent.messageId, uploadToken, mcpToken, updates: [], uploads: new Map() };
      tasks.set(id, task);
      const headers = { Authorization: `Bearer ${mcpToken}` };
      worker.send({
        type: 'task',
        taskId: id,
        priority: 'medium',
        projectId: 'shop',
        message: sent,
        artifactUpload: { url: `/api/worker-artifacts?taskId=${id}&name=<filename>`, token: uploadToken },
        mcpServers: { office_project: { type: 'http', url: `/mcp/projects/shop/tasks/${id}`, headers } },
        ...fields,
      });
      return Object.assign(task, { ended: until(() => task.state && task) });
    },
    cancel(task) {
      task.worker.send({ type: 'task_cancel', taskId: task.id, inReplyTo: task.messageId, reason: 'No longer needed' });
      end(task, 'cancelled');
    },
    /** Gives the answer, or null if the socket closes first. */
    ask(worker, text) {
      const sent = message('user', text);
      worker.send({ type: 'direct_message', message: sent, projectId: 'shop' });
      return new Promise((resolve) => worker.questions.set(sent.messageId, resolve));
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  });
}

/** The .env text of a worker named Dave. */
export function workerSettings(office, model, more = {}) {
  const settings = {
    AI_HARNESS_OFFICE_URL: office.url,
    AI_HARNESS_WORKER_TOKEN: OFFICE_TOKEN,
    WORKER_NAME: 'Dave',
    PORT: 0,
    WORKER_RECONNECT_MIN_MS: 20,
    ...(model && {
      PROVIDER_URL: model.baseUrl(),
      PROVIDER_MODEL: 'scripted',
      PROVIDER_API_KEY: 'sk-Worker-8d3e5f1a9b',
    }),
    ...more,
  };
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}
