import { ownerApi, type OwnerMethod } from '../../shared/owner/api';
import type { OwnerEvent } from '../../shared/owner/state';
import { ACK_EVERY, type FromHost, type ToHost } from '../../shared/owner/wire';
import { ErrorCode, RpcError } from '../../shared/rpc/errors';
import { parseParams } from '../../shared/rpc/params';
import { toRpcError } from '../os/errno';
import type { OwnerContext } from './context';
import { handlers } from './handlers';

// Events that may be on their way to one client. A multiple of ACK_EVERY, so that the last of them is acknowledged.
const WINDOW = 16 * ACK_EVERY;

/** The host's end of one owner client, whatever carries its messages. The carrier has checked who it is. */
export class OwnerSession {
  private unsubscribe: (() => void) | undefined;
  private sent = 0;
  private acknowledged = 0;
  private missedEvents = false;
  private readonly life = new AbortController();

  constructor(
    private readonly context: OwnerContext,
    private readonly deliver: (message: FromHost) => void,
  ) {}

  receive(message: ToHost): void {
    if (this.life.signal.aborted) return;
    switch (message.type) {
      case 'call':
        return void this.answer(message.id, message.method, message.params);
      case 'subscribe':
        this.unsubscribe?.();
        this.unsubscribe = this.context.events.subscribe((event) => this.forward(event), message.attends);
        return this.sendSnapshot();
      case 'ack':
        this.acknowledged = message.seq;
        if (this.missedEvents && this.acknowledged > this.sent - ACK_EVERY) this.sendSnapshot();
    }
  }

  close(): void {
    this.life.abort();
    this.unsubscribe?.();
  }

  private send(message: FromHost): void {
    if (!this.life.signal.aborted) this.deliver(message);
  }

  private async answer(id: number, method: string, params: unknown): Promise<void> {
    try {
      if (!Object.hasOwn(ownerApi, method))
        throw new RpcError(ErrorCode.methodNotFound, 'method_not_found', `Method not found: ${method}`);
      const name = method as OwnerMethod;
      const parsed = parseParams(ownerApi[name].params, params) as never;
      const result = await handlers[name](parsed, this.context, this.life.signal);
      this.send({ type: 'result', id, result });
    } catch (error) {
      this.send({ type: 'error', id, error: toRpcError(error).toWire() });
    }
  }

  /** A client that falls behind costs nothing more: it misses events, then starts again from a snapshot. */
  private forward(event: OwnerEvent): void {
    this.missedEvents ||= this.sent - this.acknowledged >= WINDOW;
    if (!this.missedEvents) this.send({ type: 'event', seq: ++this.sent, event });
  }

  private sendSnapshot(): void {
    this.sent = this.acknowledged = 0;
    this.missedEvents = false;
    this.send({ type: 'snapshot', state: this.context.events.state });
  }
}
