import { join } from 'node:path';
import { app, clipboard, nativeTheme } from 'electron';
import { hostOptionsFrom, parseStartFlags } from '../cli/flags';
import { defaultDataFolder } from '../os/folders';
import { splitArguments } from './arguments';
import { failAndExit, showFailure } from './failure';
import { setApplicationMenu } from './menus';
import { createNotifier } from './notifications';
import { registerScheme } from './site';
import { HostThread } from './thread/host-thread';
import { StatusTray } from './tray';
import { checkDaily, createUpdater } from './updater';
import { MainWindow } from './window';

// The same as appId in electron-builder.yml. Windows shows notifications only under the id of an installed shortcut.
const APP_ID = 'app.gangway.desktop';

async function main(): Promise<void> {
  // Electron's lock goes by this folder, which makes it one app for each data folder.
  app.setPath('userData', join(defaultDataFolder(), 'window'));
  const { atLogin, flags } = splitArguments(process.argv, app.isPackaged);
  const options = hostOptionsFrom(parseStartFlags(flags));
  if (!app.requestSingleInstanceLock({ atLogin })) {
    if (flags.length > 0) throw new Error(`It is already running, without ${flags.join(' ')}. Quit it first.`);
    return app.exit();
  }
  if (process.platform === 'win32') app.setAppUserModelId(APP_ID);
  registerScheme();
  setApplicationMenu();

  const updater = createUpdater();
  const host = new HostThread(
    { options, hasUpdater: !!updater },
    {
      notify: createNotifier((destination) => window.open(destination)).show,
      readClipboard: async () => clipboard.readText(),
      writeClipboard: async (text) => clipboard.writeText(text),
      checkForUpdate: async () => (await updater?.check()) ?? null,
      installUpdate: async () => updater?.install(),
      showFault: async (message) => showFailure('Gangway met an unexpected error', message),
    },
  );
  await host.started;
  const window = new MainWindow(host);
  const owner = host.owner();

  app.on('second-instance', (_event, _argv, _folder, second) => {
    if (!(second as { atLogin: boolean }).atLogin) window.open();
  });
  app.on('activate', () => window.open());
  // Without a listener, closing the window would quit.
  app.on('window-all-closed', () => {});
  const closeHostFirst = (event: Electron.Event): void => {
    event.preventDefault();
    host.close();
  };
  app.on('will-quit', closeHostFirst);
  host.closed.then(
    () => app.off('will-quit', closeHostFirst).quit(),
    (error: unknown) => failAndExit('Gangway has stopped', error),
  );

  // Agents need not wait for Chromium. If the port is taken, the window says so and offers another.
  const [started] = await Promise.allSettled([owner.call('server.start'), app.whenReady()]);
  const tray = new StatusTray(owner, window);
  owner.subscribe(
    (state) => {
      if (nativeTheme.themeSource !== state.settings.theme) nativeTheme.themeSource = state.settings.theme;
      tray.show(state);
    },
    { attends: true },
  );

  if (updater) checkDaily(owner);

  const quietly = atLogin || (process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin);
  if (!quietly || started.status === 'rejected') window.open();
  else app.dock?.hide();
}

// Not awaited: Electron becomes ready only once this module has finished loading.
main().catch((error: unknown) => failAndExit('Gangway could not start', error));
