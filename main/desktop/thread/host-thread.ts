import { MessageChannel, type MessagePort, SHARE_ENV, Worker, type WorkerOptions } from 'node:worker_threads';
import { OwnerClient } from '../../../shared/owner/client';
import { messageOf } from '../../../shared/rpc/errors';
import { builtFile } from '../../os/folders';
import type { Answer, Desktop, FromThread, ThreadData, ToThread } from './protocol';

/** The main thread's hold on the host. */
export class HostThread {
  /** Rejects with the reason if the host cannot start. */
  readonly started: Promise<void>;
  /** Settles once the host has closed, whoever asked for that. Rejects if its thread has died. */
  readonly closed: Promise<void>;
  private readonly worker: Worker;

  constructor(workerData: ThreadData, desktop: Desktop) {
    // On Windows a copy of the environment would heed the case of its names.
    const options = { workerData, execArgv: [], env: SHARE_ENV } satisfies WorkerOptions;
    const worker = (this.worker = new Worker(builtFile('main', 'host-thread.js'), options));
    const said = (type: 'started' | 'closed'): Promise<void> =>
      new Promise((resolve, reject) => {
        worker.on('exit', (code) => reject(new Error(`Its thread ended with code ${code}.`)));
        worker.on('error', reject).on('message', (message: FromThread) => {
          if (message.type === type) resolve();
          else if (message.type === 'failed') reject(new Error(message.message));
        });
      });
    this.started = said('started');
    this.closed = said('closed');
    // A failed start is told once.
    this.closed.catch(() => {});
    worker.on('message', async (message: FromThread) => {
      if (message.type !== 'ask') return;
      const answer: Answer = await desktop[message.name](message.argument as never).then(
        (result) => ({ result }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      message.port.postMessage(answer, []);
    });
  }

  /** Carries one owner client's messages, until it is closed. */
  openPort(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.worker.postMessage({ type: 'owner', port: port2 } satisfies ToThread, [port2]);
    return port1;
  }

  owner(): OwnerClient {
    const port = this.openPort();
    return new OwnerClient({
      send: (message) => port.postMessage(message, []),
      listen: (onMessage, onClose) => void port.on('message', onMessage).once('close', onClose),
      close: () => port.close(),
    });
  }

  close(): void {
    this.worker.postMessage({ type: 'close' } satisfies ToThread, []);
  }
}
