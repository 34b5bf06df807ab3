import type { MessagePort } from 'node:worker_threads';
import { type BrowserWindow, dialog, type IpcMainEvent, type IpcMainInvokeEvent, shell } from 'electron';
import { z } from 'zod';
import { type DesktopApi, OPENABLE_PROTOCOLS } from '../../shared/owner/bridge';
import { Channel } from '../../shared/owner/ipc';
import type { ToHost } from '../../shared/owner/wire';
import { messageOf } from '../../shared/rpc/errors';
import { installCommand } from './command';
import { setStartAtLogin, startsAtLogin } from './login-item';
import { ORIGIN } from './site';
import type { HostThread } from './thread/host-thread';

/** Only the top frame of our own page speaks for the owner. */
export function isOurPage({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean {
  return senderFrame?.parent === null && senderFrame.origin === ORIGIN;
}

/** The main process's end of the preload bridge, for this window alone. */
export function serveBridge(window: BrowserWindow, host: HostThread): void {
  const contents = window.webContents;
  let session: MessagePort | undefined;
  const endSession = (): void => {
    session?.removeAllListeners('message').close();
    session = undefined;
  };
  // A reloaded page numbers its calls from one again, and must not get the answers of the last.
  contents.on('did-navigate', endSession);
  contents.on('destroyed', endSession);
  contents.ipc.on(Channel.owner, (event, message: ToHost) => {
    if (!isOurPage(event)) return;
    session ??= host.openPort().on('message', (reply) => contents.isDestroyed() || contents.send(Channel.owner, reply));
    session.postMessage(message, []);
  });

  const api = desktopApi(window);
  contents.ipc.handle(Channel.desktop, async (event, name: keyof DesktopApi, argument: unknown) => {
    if (!isOurPage(event) || !Object.hasOwn(api, name)) return { error: 'Refused.' };
    // A rejection would reach the page wrapped in Electron's own words.
    return api[name](argument as never).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
  });
}

function desktopApi(window: BrowserWindow): DesktopApi {
  return {
    async chooseFolder() {
      const { filePaths } = await dialog.showOpenDialog(window, { properties: ['openDirectory', 'createDirectory'] });
      return filePaths[0] ?? null;
    },
    async openExternal(link) {
      const url = new URL(link);
      if (!OPENABLE_PROTOCOLS.has(url.protocol)) throw new Error(`Gangway does not open ${url.protocol} links.`);
      await shell.openExternal(url.href);
    },
    startsAtLogin: async () => startsAtLogin(),
    setStartAtLogin: async (on) => setStartAtLogin(z.boolean().parse(on)),
    installCommand: async () => installCommand(),
  };
}
