import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { WebSocket } from 'ws';
import { messageOf } from '../../shared/rpc/errors';
import { CloseCode } from '../../shared/rpc/handshake';
import { jsonIn } from '../doors/body';
import { MAX_MESSAGE_BYTES } from '../doors/door';
import { excessIn } from '../doors/json-limits';
import { gather } from '../os/gather';
import { splitLines } from '../os/lines';

export type Admission = () => Promise<{ url: string; ticket: string }>;

// A client ends its input to say that it is done. A script that pipes in requests still wants the replies.
const LAST_REPLIES_MS = 2000;
// The host writes a reply's id first, so a large one need not be parsed.
const REPLY_ID = /^\{"jsonrpc":"2\.0","id":(-?\d+|"(?:[^"\\]|\\.)*")/;
const ID_WITHIN_BYTES = 1024;
const LOST =
  'Gangway stopped before it answered. The call may or may not have taken effect: check before repeating it.';

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown };
}

/** Carries a client's stdio to the host. It outlasts a host's restart, and answers for the host while there is none. */
export class Relay {
  /** The ids, as JSON, of requests that have no reply yet. */
  private readonly unanswered = new Set<string>();
  private socket: WebSocket | undefined;
  private stream: Writable | undefined;
  /** Set while connecting. */
  private backlog: string[] | undefined;
  private onAllAnswered: (() => void) | undefined;

  constructor(
    private readonly admit: Admission,
    private readonly output: Writable,
  ) {}

  async run(input: Readable): Promise<void> {
    void this.connect();
    splitLines(input, (line) => this.forward(line));
    await once(input, 'end');
    await new Promise<void>((resolve) => {
      this.onAllAnswered = resolve;
      this.checkDone();
    });
    this.socket?.terminate();
  }

  private forward(line: string): void {
    if (!/\S/.test(line)) return;
    const { id, method, params } = (jsonIn(line) ?? {}) as Message;
    const isRequest = id !== undefined && method !== undefined;
    // The host would refuse it unread, and so could not say which request it meant.
    const excess = Buffer.byteLength(line) > MAX_MESSAGE_BYTES ? 'A message may have 64 MiB.' : excessIn(line);
    if (isRequest && excess) return this.fail(JSON.stringify(id), excess);
    if (isRequest) this.unanswered.add(JSON.stringify(id));
    else if (method === 'notifications/cancelled') this.unanswered.delete(JSON.stringify(params?.requestId));

    if (this.stream) gather(this.stream);
    if (this.socket) return this.socket.send(line);
    if (isRequest && !this.backlog) void this.connect();
    this.backlog?.push(line);
  }

  private async connect(): Promise<void> {
    this.backlog = [];
    try {
      const { url, ticket } = await this.admit();
      const socket = new WebSocket(url, { headers: { authorization: `Bearer ${ticket}` }, perMessageDeflate: false });
      socket.once('upgrade', (response) => (this.stream = response.socket));
      await once(socket, 'open');
      socket.on('error', () => {});
      socket.on('message', (data: Buffer) => this.deliver(data));
      socket.on('close', (code) => {
        this.socket = undefined;
        this.failAll(code === CloseCode.revoked ? 'The owner has revoked this agent.' : LOST);
      });
      this.socket = socket;
      for (const line of this.backlog) socket.send(line);
    } catch (error) {
      process.stderr.write(`gangway: ${messageOf(error)}\n`);
      this.failAll(messageOf(error));
    }
    this.backlog = undefined;
    this.checkDone();
  }

  private deliver(reply: Buffer): void {
    gather(this.output).write(reply);
    this.output.write('\n');
    this.unanswered.delete(REPLY_ID.exec(reply.toString('utf8', 0, ID_WITHIN_BYTES))?.[1] ?? '');
    this.checkDone();
  }

  private fail(id: string, message: string): void {
    this.output.write(`{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code: -32000, message })}}\n`);
  }

  private failAll(message: string): void {
    for (const id of this.unanswered) this.fail(id, message);
    this.unanswered.clear();
    this.checkDone();
  }

  private checkDone(): void {
    if (!this.onAllAnswered || this.backlog) return;
    if (this.unanswered.size === 0) this.onAllAnswered();
    else setTimeout(this.onAllAnswered, LAST_REPLIES_MS).unref();
  }
}
