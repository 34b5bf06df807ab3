import { once } from 'node:events';
import { request } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { messageOf } from '../../shared/rpc/errors';
import { jsonIn } from '../doors/body';
import { MAX_MESSAGE_BYTES, RELAY_FAREWELL, RELAY_PROTOCOL } from '../doors/door';
import { excessIn } from '../doors/json-limits';
import { gather } from '../os/gather';
import { lineSplitter, splitLines } from '../os/lines';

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

function openLines({ url, ticket }: Awaited<ReturnType<Admission>>): Promise<Socket> {
  const headers = { authorization: `Bearer ${ticket}`, connection: 'upgrade', upgrade: RELAY_PROTOCOL };
  return new Promise((resolve, reject) => {
    // Without the shared agent, which may have a proxy and does have a timeout.
    request(url, { headers, agent: false })
      .on('upgrade', (_, socket) => resolve(socket.setNoDelay()))
      .on('response', (response) => reject(new Error(`Gangway answered ${response.resume().statusCode}.`)))
      .on('error', reject)
      .end();
  });
}

/** Carries a client's stdio to the host. It outlasts a host's restart, and answers for the host while there is none. */
export class Relay {
  /** The ids, as JSON, of requests that have no reply yet. */
  private readonly unanswered = new Set<string>();
  private socket: Socket | undefined;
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
    this.socket?.destroy();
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

    if (this.socket) return void gather(this.socket).write(`${line}\n`);
    if (isRequest && !this.backlog) void this.connect();
    this.backlog?.push(line);
  }

  private async connect(): Promise<void> {
    this.backlog = [];
    try {
      const socket = await openLines(await this.admit());
      socket.on('error', () => {});
      let why = LOST;
      const hear = (line: Buffer): void => {
        if (line[0] === RELAY_FAREWELL.charCodeAt(0)) why = line.toString('utf8', 1);
        else this.deliver(line);
      };
      socket.on('data', lineSplitter(hear));
      socket.on('close', () => {
        this.socket = undefined;
        this.failAll(why);
      });
      this.socket = socket;
      for (const line of this.backlog) socket.write(`${line}\n`);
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
