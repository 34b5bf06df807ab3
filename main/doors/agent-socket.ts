import type { Duplex } from 'node:stream';
import type { z } from 'zod';
import type { WebSocket } from 'ws';
import { ErrorCode, RpcError } from '../../shared/rpc/errors';
import { CloseCode, handshake } from '../../shared/rpc/handshake';
import { parseParams } from '../../shared/rpc/params';
import type { AgentConnection } from '../core/paired-agent';
import { longTextsIn } from '../core/text/long-text';
import { release } from '../os/spare-memory';
import { encodeFrame } from './binary-frames';
import { CLOSE_GRACE_MS, type DoorParts, labelFrom, MAX_BYTES_BEFORE_AUTH, STRANGER_DEADLINE_MS } from './door';
import { answer } from './json-rpc';
import { encodeLongJson } from './long-json';
import { MessagePump } from './message-pump';

interface LongReply {
  bytes: Buffer;
  binary: boolean;
}

/** One WebSocket on the agents' port: a stranger's until `auth` succeeds, then an agent's. */
export class AgentSocket {
  readonly closed: Promise<void>;
  private connection: AgentConnection | null = null;
  private deadline = setTimeout(() => this.close(CloseCode.noAuth, 'auth timeout'), STRANGER_DEADLINE_MS);
  private bytesBeforeAuth = 0;
  private binary = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly stream: Duplex,
    private readonly parts: DoorParts,
  ) {
    const channel = { send: this.send, pause: () => socket.pause(), resume: () => socket.resume() };
    const pump = new MessagePump(channel, stream, (message) => answer(message, this.dispatch, this.encodeLong));
    socket.on('message', pump.receive);
    stream.on('data', this.countBytes);
    // ws answers a bad or oversized frame with the right close code by itself.
    socket.on('error', () => {});
    this.closed = new Promise((resolve) => {
      socket.once('close', () => {
        clearTimeout(this.deadline);
        this.connection?.close();
        resolve();
      });
    });
  }

  close(code: number, reason: string): void {
    this.socket.close(code, reason);
    this.connection?.close();
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.socket.terminate(), CLOSE_GRACE_MS).unref();
  }

  private readonly countBytes = (chunk: Buffer): void => {
    this.bytesBeforeAuth += chunk.length;
    if (this.connection || this.bytesBeforeAuth <= MAX_BYTES_BEFORE_AUTH) return;
    this.stream.off('data', this.countBytes);
    this.close(CloseCode.tooLarge, 'too much data before auth');
    this.socket.pause();
  };

  private readonly dispatch = (method: string, params: unknown): unknown => {
    if (method === 'ping') return { pong: true, serverTime: Date.now(), serverId: this.parts.serverId };
    if (method === 'auth' && this.socket.readyState === this.socket.OPEN) return this.authenticate(params);
    if (this.connection) return this.parts.gate.callUndecoded(this.connection.caller, method, params);
    throw new RpcError(ErrorCode.unauthorized, 'not_authenticated', 'Not authenticated. Send an "auth" request first.');
  };

  private readonly encodeLong = (id: unknown, result: unknown): LongReply | undefined => {
    const { binary } = this;
    const bytes = (binary ? encodeFrame : encodeLongJson)(id, result);
    if (!bytes) return undefined;
    for (const text of longTextsIn(result)) text.release();
    return { bytes, binary };
  };

  private readonly send = (reply: string | LongReply): void => {
    if (typeof reply === 'string') this.socket.send(reply);
    else this.socket.send(reply.bytes, { binary: reply.binary }, () => release(reply.bytes));
  };

  private authenticate(params: unknown): z.output<typeof handshake.auth.result> {
    const { code, token: held, agentId, events, binary } = parseParams(handshake.auth.params, params);
    const { agents, serverId } = this.parts;
    if (!held && !code)
      throw new RpcError(ErrorCode.unauthorized, 'wrong_code', 'Give the pairing "code", or your "token".');
    const { connection, token } = held
      ? { connection: agents.resume(held), token: held }
      : agents.pair(String(code), labelFrom(agentId));

    clearTimeout(this.deadline);
    this.stream.off('data', this.countBytes);
    this.connection?.close();
    this.connection = connection;
    this.binary = binary;
    connection.signal.addEventListener('abort', () => {
      if ((connection.signal.reason as RpcError).reason === 'revoked')
        this.close(CloseCode.revoked, 'revoked by the owner');
    });
    if (events) this.pushEvents(connection);
    return { ok: true, agentId: connection.label, serverId, token };
  }

  private pushEvents({ agentId, signal }: AgentConnection): void {
    const { chat } = this.parts;
    const deliver = (): void => {
      if (signal.aborted || this.socket.readyState !== this.socket.OPEN) return;
      const messages = chat.takeInbox(agentId);
      if (messages.length > 0) this.notify('agent.inbox', { messages });
    };
    signal.addEventListener('abort', chat.watchInbox(agentId, deliver));
    const sealed = new Set<string>();
    const stop = this.parts.events.subscribe((event) => {
      if (event.type === 'job' && event.job.agentId === agentId) {
        const { id, endedAt, exitCode } = event.job;
        this.notify('job.changed', { id, running: endedAt === null, exitCode });
      } else if (event.type === 'terminal' && event.terminal.agentId === agentId) {
        const { id, access, phase, exitCode, keyboard, queue } = event.terminal;
        const seen = { phase, exitCode, keyboard: keyboard === 'agent' ? keyboard : 'owner', queued: queue.length };
        const params = { id, access, ...(access !== 'sealed' && seen) };
        // Or the times of the owner's commands would show through a seal.
        if (access !== 'sealed' || !sealed.has(id)) this.notify('terminal.changed', params);
        sealed[access === 'sealed' ? 'add' : 'delete'](id);
      }
    });
    signal.addEventListener('abort', stop);
    // After the reply to `auth`, which clients expect first.
    setImmediate(deliver);
  }

  private notify(method: string, params: unknown): void {
    this.socket.send(JSON.stringify({ jsonrpc: '2.0', method, params }));
  }
}
