import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import {
  createMcpHandler,
  isInitializeRequest,
  isJsonContentType,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import type { ModelTools } from '../../core/toolbox';
import { readBody } from '../body';
import { MAX_MESSAGE_BYTES } from '../door';
import { readMessage } from '../read-message';
import { keyOf, type PlainCall, plainCallIn, replyTo, serverFor, STATELESS_REVISION } from './protocol';
import type { McpSession } from './session';

export function refuse(response: ServerResponse, status: number, message: string, code = -32000): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } }));
}

function headersAgree({ name, stateless }: PlainCall, headers: IncomingHttpHeaders): boolean {
  const revision = headers['mcp-protocol-version'] as string | undefined;
  if (!stateless) return revision === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(revision);
  return revision === STATELESS_REVISION && headers['mcp-method'] === 'tools/call' && headers['mcp-name'] === name;
}

/** Answers one Streamable HTTP request from an agent whose token has been checked. */
export async function serveHttp(
  request: IncomingMessage,
  response: ServerResponse,
  session: McpSession,
  tools: ModelTools,
): Promise<void> {
  const { headers } = request;
  if (request.method !== 'POST') return refuse(response.setHeader('allow', 'POST'), 405, 'Send messages with POST.');
  if (!isJsonContentType(headers['content-type']))
    return refuse(response, 415, 'Content-Type must be application/json.');
  const body = await readBody(request, MAX_MESSAGE_BYTES);
  if (body === undefined) return refuse(response.setHeader('connection', 'close'), 413, 'A message may have 64 MiB.');
  const read = await readMessage(body, response);
  // Whoever sent it may have gone while it was read.
  if (response.destroyed) return;
  if ('why' in read) return refuse(response, 400, read.why, read.code);
  const message = read.value;

  // The host keeps nothing under this id. It only tells apart the cancellations of clients that share a token.
  const scope = String(headers['mcp-session-id'] ?? '');
  const call = plainCallIn(message);
  if (call && headersAgree(call, headers)) {
    const exchange = session.call(keyOf(scope, call.id), call.name, call.args);
    response.on('close', () => exchange.cancel());
    const result = await exchange.reply;
    if (!result) return void response.writeHead(202).end();
    const reply = replyTo(call, result);
    // Headers that are given at once go out without being stored first.
    const head = ['content-type', 'application/json', 'content-length', String(Buffer.byteLength(reply))];
    return void response.writeHead(200, head).end(reply);
  }

  if (isInitializeRequest(message)) response.setHeader('mcp-session-id', randomUUID());
  const handler = createMcpHandler(() => serverFor(session, tools.definitions, scope));
  response.on('close', () => void handler.close());
  const answer = ({ url, headers }: Request): Promise<Response> =>
    handler.fetch(new Request(url, { method: 'POST', headers }), { parsedBody: message });
  return getRequestListener(answer, { overrideGlobalObjects: false })(request, response);
}
