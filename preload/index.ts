import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge, DesktopApi } from '../shared/owner/bridge';
import { Channel } from '../shared/owner/ipc';

function remote<Name extends keyof DesktopApi>(name: Name): DesktopApi[Name] {
  return (async (...args: unknown[]) => {
    const reply = await ipcRenderer.invoke(Channel.desktop, name, ...args);
    if ('error' in reply) throw new Error(reply.error);
    return reply.result;
  }) as DesktopApi[Name];
}

const bridge: Bridge = {
  owner: {
    send: (message) => ipcRenderer.send(Channel.owner, message),
    // The channel lasts as long as the page, so it never reports a close.
    listen: (onMessage) => void ipcRenderer.on(Channel.owner, (_, message) => onMessage(message)),
    close: () => void ipcRenderer.removeAllListeners(Channel.owner),
  },
  desktop: {
    chooseFolder: remote('chooseFolder'),
    openExternal: remote('openExternal'),
    startsAtLogin: remote('startsAtLogin'),
    setStartAtLogin: remote('setStartAtLogin'),
    installCommand: remote('installCommand'),
  },
  onNavigate(listener) {
    ipcRenderer.on(Channel.navigate, (_, destination) => listener(destination));
    ipcRenderer.send(Channel.navigate);
  },
};

contextBridge.exposeInMainWorld('gangway', bridge);
