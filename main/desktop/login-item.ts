import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { app } from 'electron';
import { ownAppImage } from '../os/self';
import { AT_LOGIN } from './arguments';
import { autostartEntry } from './desktop-entry';

/** Both the tray and the window offer the switch. */
export const loginItem = new EventEmitter<{ change: [] }>();

// Electron has login items for macOS and Windows only. On Linux, appData is XDG_CONFIG_HOME.
const autostartFile = (): string => join(app.getPath('appData'), 'autostart', 'gangway.desktop');
const launchArguments = (): string[] => (app.isPackaged ? [AT_LOGIN] : [app.getAppPath(), AT_LOGIN]);
// Windows joins these into one command line. macOS takes none.
const windowsArguments = (): string[] => launchArguments().map((arg) => (arg.includes(' ') ? `"${arg}"` : arg));

export function startsAtLogin(): boolean {
  if (process.platform === 'linux') return existsSync(autostartFile());
  return app.getLoginItemSettings({ args: windowsArguments() }).openAtLogin;
}

export function setStartAtLogin(on: boolean): void {
  if (process.platform !== 'linux') {
    app.setLoginItemSettings({ openAtLogin: on, args: windowsArguments() });
  } else if (on) {
    // An AppImage's own executable lies in a mount that ends with this run.
    const program = ownAppImage()?.file ?? process.execPath;
    mkdirSync(dirname(autostartFile()), { recursive: true });
    writeFileSync(autostartFile(), autostartEntry([program, ...launchArguments()]));
  } else {
    rmSync(autostartFile(), { force: true });
  }
  loginItem.emit('change');
}
