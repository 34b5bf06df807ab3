import { once } from 'node:events';
import { WebSocket } from 'ws';
import { failure, messageOf, RpcError, type WireError } from '../../shared/rpc/errors';
import { decodeFrame } from '../doors/binary-frames';
import { MAX_MESSAGE_BYTES } from '../doors/door';
import { parseMessage } from '../owner/message';

interface Incoming {
  id?: number;
  result?: unknown;
  error?: WireError;
  method?: string;
  params?: unknown;
}

const HANDSHAKE_MS = 10_000;
// So that a link which died in silence, as over sleep, is found out.
const KEEP_ALIVE_MS = 30_000;

/** JSON-RPC over one WebSocket, for as long as that lasts. */
export class Connection {
  /** Settles with the close code. */
  readonly closed: Promise<number>;
  private readonly socket: WebSocket;
  private readonly pending = new Map<number | undefined, (reply: Incoming) => void>();
  private lastId = 0;

  constructor(url: string, onEvent?: (method: string, params: unknown) => void) {
    this.socket = new WebSocket(url, { handshakeTimeout: HANDSHAKE_MS })
      .on('error', () => {})
      .on('upgrade', ({ socket }) => socket.setKeepAlive(true, KEEP_ALIVE_MS))
      .on('message', (data: Buffer, isBinary) => {
        const message: Incoming | null = isBinary ? decodeFrame(data) : parseMessage<Incoming>(data.toString());
        if (message?.method) onEvent?.(message.method, message.params);
        else if (message) this.pending.get(message.id)?.(message);
      });
    this.closed = new Promise((resolve) => {
      this.socket.once('close', (code) => {
        const lost = failure(
          'disconnected',
          `The connection closed (${code}) before the reply. The call may have run.`,
        );
        for (const settle of this.pending.values()) settle({ error: lost.toWire() });
        resolve(code);
      });
    });
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  async opened(): Promise<void> {
    await once(this.socket, 'open').catch((error: unknown) => {
      throw failure('unreachable', `Cannot reach Gangway at ${this.socket.url}: ${messageOf(error)}`);
    });
  }

  call(method: string, params: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      const request = JSON.stringify({ jsonrpc: '2.0', id, method, params });
      // The host would hang up, which would also end the other calls that are under way.
      if (Buffer.byteLength(request) > MAX_MESSAGE_BYTES)
        throw failure('too_large', 'A message may have 64 MiB. The call was not sent.');
      this.socket.send(request);
      this.pending.set(id, ({ result, error }) => {
        this.pending.delete(id);
        if (error) reject(new RpcError(error.code, error.data?.reason ?? 'failed', error.message));
        else resolve(result);
      });
    });
  }

  close(): Promise<number> {
    this.socket.close();
    return this.closed;
  }
}
