import type { WireError } from '../rpc/errors';
import type { OwnerEvent, OwnerState } from './state';

/** A client acknowledges every so many events; one that stops doing so is sent no more until it catches up. */
export const ACK_EVERY = 64;

export type ToHost =
  | { type: 'call'; id: number; method: string; params: unknown }
  /** `attends` says that a person can answer approvals and questions through this client. */
  | { type: 'subscribe'; attends: boolean }
  | { type: 'ack'; seq: number };

export type FromHost =
  | { type: 'result'; id: number; result: unknown }
  | { type: 'error'; id: number; error: WireError }
  | { type: 'snapshot'; state: OwnerState }
  /** `seq` counts from 1 after each snapshot. */
  | { type: 'event'; seq: number; event: OwnerEvent };

/** The client's end of an ordered channel to the host: IPC, a WebSocket, the local socket or a direct call. */
export interface OwnerTransport {
  send(message: ToHost): void;
  /** Called once, before anything is sent. */
  listen(onMessage: (message: FromHost) => void, onClose: () => void): void;
  close(): void;
}
