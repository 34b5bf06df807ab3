// The tray app's host. On the main thread each message would wait for Chromium's loop, and agents for the window.
import { once } from 'node:events';
import { MessageChannel, type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../shared/rpc/errors';
import { createHost, type Host } from '../../host';
import type { Answer, Desktop, FromThread, ThreadData, ToThread } from './protocol';

function tell(message: FromThread): void {
  parentPort?.postMessage(message, 'port' in message ? [message.port] : []);
}

function asking<Name extends keyof Desktop>(name: Name): Desktop[Name] {
  const ask = async (argument: unknown): Promise<unknown> => {
    const { port1, port2 } = new MessageChannel();
    tell({ type: 'ask', name, argument, port: port2 });
    const [answer] = (await once(port1, 'message')) as [Answer];
    port1.close();
    if ('error' in answer) throw new Error(answer.error);
    return answer.result;
  };
  return ask as Desktop[Name];
}

function serveOwner(host: Host, port: MessagePort): void {
  const session = host.acceptOwner((message) => port.postMessage(message, []));
  port.on('message', (message) => session.receive(message)).once('close', () => session.close());
}

async function serve({ options, hasUpdater }: ThreadData): Promise<void> {
  const host = await createHost({
    ...options,
    notifier: { backend: 'electron', show: asking('notify') },
    clipboard: { backend: 'electron', read: asking('readClipboard'), write: asking('writeClipboard') },
    updater: hasUpdater ? { check: asking('checkForUpdate'), install: asking('installUpdate') } : undefined,
  });
  // As Electron does on its own thread, where such an error does not end the app.
  process.on('uncaughtException', (error) => void asking('showFault')(messageOf(error)));
  parentPort?.on('message', (message: ToThread) => {
    if (message.type === 'owner') serveOwner(host, message.port);
    else host.close().catch(() => {});
  });
  tell({ type: 'started' });
  await host.closed.finally(() => tell({ type: 'closed' }));
}

serve(workerData as ThreadData).catch((error: unknown) => tell({ type: 'failed', message: messageOf(error) }));
