import { OwnerClient } from '../../shared/owner/client';
import type { OwnerContext } from './context';
import { OwnerSession } from './session';

/** An owner client in the host's own process, for the tray, the terminal prompt and the library. */
export function connectDirectly(context: OwnerContext, hostClosed: Promise<void>): OwnerClient {
  let session: OwnerSession;
  let close: () => void;
  return new OwnerClient({
    listen(onMessage, onClose) {
      // Deferred as on any other transport, so that a listener never runs in the middle of a change.
      session = new OwnerSession(context, (message) => queueMicrotask(() => onMessage(message)));
      close = () => {
        session.close();
        queueMicrotask(onClose);
      };
      void hostClosed.then(close);
    },
    send: (message) => session.receive(message),
    close: () => close(),
  });
}
