import type { MessagePort } from 'node:worker_threads';
import type { Notice } from '../../../shared/model/notice';
import type { HostOptions } from '../../host';

/** What the host needs of Electron, which only the main thread can use. */
export interface Desktop {
  notify(notice: Notice): Promise<void>;
  readClipboard(): Promise<string>;
  writeClipboard(text: string): Promise<void>;
  checkForUpdate(): Promise<string | null>;
  installUpdate(): Promise<void>;
  /** For an error that nothing caught. The host goes on. */
  showFault(message: string): Promise<void>;
}

export interface ThreadData {
  /** Only plain data can cross. */
  options: HostOptions;
  hasUpdater: boolean;
}

/** An owner's port carries the messages of `shared/owner/wire`. */
export type ToThread = { type: 'owner'; port: MessagePort } | { type: 'close' };

export type FromThread =
  | { type: 'started' }
  | { type: 'failed'; message: string }
  | { type: 'closed' }
  | { type: 'ask'; name: keyof Desktop; argument: unknown; port: MessagePort };

/** The one message on the port of an `ask`. */
export type Answer = { result: unknown } | { error: string };
