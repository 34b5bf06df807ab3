import { failure, RpcError } from '../rpc/errors';
import type { OwnerMethod, OwnerParams, OwnerResult } from './api';
import { type OwnerEvent, type OwnerState, reduce } from './state';
import { ACK_EVERY, type FromHost, type OwnerTransport } from './wire';

/** `event` is null for a snapshot, after which anything fetched earlier may be out of date. */
export type StateListener = (state: OwnerState, event: OwnerEvent | null) => void;

type ParamsArgument<Name extends OwnerMethod> =
  Record<string, never> extends OwnerParams<Name> ? [params?: OwnerParams<Name>] : [params: OwnerParams<Name>];

interface PendingCall {
  resolve(result: unknown): void;
  reject(error: RpcError): void;
}

/** The one client behind the window, the browser panel, the tray and the command line. */
export class OwnerClient {
  /** Settles when the connection ends, from either side. */
  readonly closed: Promise<void>;
  private readonly pending = new Map<number, PendingCall>();
  private listener: StateListener | null = null;
  private state: OwnerState | null = null;
  private open = true;
  private lastId = 0;

  constructor(private readonly transport: OwnerTransport) {
    this.closed = new Promise((resolve) => {
      transport.listen(
        (message) => this.receive(message),
        () => {
          this.open = false;
          for (const call of this.pending.values()) call.reject(disconnected());
          this.pending.clear();
          resolve();
        },
      );
    });
  }

  call<Name extends OwnerMethod>(method: Name, ...[params]: ParamsArgument<Name>): Promise<OwnerResult<Name>> {
    if (!this.open) return Promise.reject(disconnected());
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.pending.set(id, { resolve, reject });
      this.transport.send({ type: 'call', id, method, params });
    });
  }

  /** A client has one subscriber. Pass `attends` only if a person can answer approvals through it. */
  subscribe(listener: StateListener, { attends }: { attends: boolean }): void {
    this.listener = listener;
    this.transport.send({ type: 'subscribe', attends });
  }

  close(): void {
    this.transport.close();
  }

  private receive(message: FromHost): void {
    switch (message.type) {
      case 'result':
        return this.take(message.id)?.resolve(message.result);
      case 'error':
        return this.take(message.id)?.reject(RpcError.fromWire(message.error));
      case 'snapshot':
        return this.show(message.state, null);
      case 'event':
        if (this.state) this.show(reduce(this.state, message.event), message.event);
        if (message.seq % ACK_EVERY === 0) this.transport.send({ type: 'ack', seq: message.seq });
    }
  }

  private show(state: OwnerState, event: OwnerEvent | null): void {
    this.state = state;
    this.listener?.(state, event);
  }

  private take(id: number): PendingCall | undefined {
    const call = this.pending.get(id);
    this.pending.delete(id);
    return call;
  }
}

function disconnected(): RpcError {
  return failure('disconnected', 'The connection to Gangway was lost.');
}
