import type { Duplex } from 'node:stream';
import { INVALID_REQUEST, isSpecType, type Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { RpcError } from '../../../shared/rpc/errors';
import type { AgentConnection } from '../../core/paired-agent';
import type { ModelTools } from '../../core/toolbox';
import { lineSplitter } from '../../os/lines';
import {
  CLOSE_GRACE_MS,
  type DoorParts,
  MAX_MESSAGE_BYTES,
  RELAY_FAREWELL,
  RELAY_PROTOCOL,
  type Visitor,
} from '../door';
import { MessagePump } from '../message-pump';
import { keyOf, plainCallIn, replyTo, serverFor } from './protocol';
import { McpSession } from './session';

function errorReply(code: number, message: string): string {
  return JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } });
}

/** The host's end of `gangway mcp`, which passes on its client's lines. */
export function serveSocket(stream: Duplex, connection: AgentConnection, tools: ModelTools, parts: DoorParts): Visitor {
  const session = new McpSession(connection, tools.open(), parts);
  const send = (line: string): void => void (stream.writable && stream.write(`${line}\n`));
  const transport: Transport = {
    start: async () => {},
    // The relay finds a reply's id at its start.
    send: async (message) => send(JSON.stringify({ jsonrpc: '2.0', id: undefined, ...(message as object) })),
    close: async () => transport.onclose?.(),
  };
  const sdk = serveStdio(() => serverFor(session, tools.definitions, ''), { transport });

  const channel = { send, pause: () => stream.pause(), resume: () => stream.resume() };
  const pump = new MessagePump(channel, stream, async (read) => {
    if ('why' in read) return errorReply(read.code, read.why);
    const message = read.value;
    const call = plainCallIn(message);
    if (call) {
      const result = await session.call(keyOf('', call.id), call.name, call.args).reply;
      return result && replyTo(call, result);
    }
    if (!isSpecType.JSONRPCMessage(message)) return errorReply(INVALID_REQUEST, 'Invalid Request: not an MCP message');
    if (isSpecType.CancelledNotification(message)) session.cancel(keyOf('', message.params.requestId));
    transport.onmessage?.(message);
    return undefined;
  });

  stream.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: ${RELAY_PROTOCOL}\r\n\r\n`);
  const take = lineSplitter(pump.receive);
  stream.on('data', (chunk: Buffer) => take(chunk) > MAX_MESSAGE_BYTES && stream.destroy());

  const close = (): void => {
    stream.end();
    connection.close();
    setTimeout(() => stream.destroy(), CLOSE_GRACE_MS).unref();
  };
  connection.signal.addEventListener('abort', () => {
    const { reason, message } = connection.signal.reason as RpcError;
    if (reason !== 'revoked') return;
    send(RELAY_FAREWELL + message);
    close();
  });
  stream.once('end', close);
  const closed = new Promise((resolve) => stream.once('close', resolve)).then(() => {
    connection.close();
    return sdk.close();
  });
  return { close, closed };
}
