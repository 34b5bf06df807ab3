import { once } from 'node:events';
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { messageOf } from '../../../shared/rpc/errors';
import type { Dial } from './network';

export interface HttpRequest {
  url: URL;
  method: string;
  headers: OutgoingHttpHeaders;
  body?: string;
  maxBytes: number;
  signal: AbortSignal;
}

export interface HttpReply {
  response: IncomingMessage;
  body: Buffer;
  truncated: boolean;
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
}

/** One request over one judged connection. Redirects are the caller's business, since each needs judging too. */
export async function exchange(
  dial: Dial,
  { url, method, headers, body, maxBytes, signal }: HttpRequest,
): Promise<HttpReply> {
  const tls = url.protocol === 'https:' ? await import('node:tls') : null;
  const plain = await dial(signal);
  const host = url.hostname.replace(/^\[(.*)\]$/, '$1');
  const socket = tls?.connect({ socket: plain, host, servername: isIP(host) ? undefined : host }) ?? plain;
  try {
    const outgoing = request({
      method,
      path: url.pathname + url.search,
      headers: { host: url.host, ...headers },
      auth: url.username ? decodeURIComponent(`${url.username}:${url.password}`) : undefined,
      createConnection: () => socket as Socket,
      signal,
    });
    // A fault after the reply has begun reaches the loop below.
    outgoing.on('error', () => {}).end(body);
    const [response] = (await once(outgoing, 'response', { signal })) as [IncomingMessage];
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) break;
    }
    return { response, body: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
  } finally {
    socket.destroy();
    plain.destroy();
  }
}

/** Trying several addresses ends in one error that has no words of its own. */
export function describeFault(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);
}
