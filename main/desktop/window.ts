import { app, BrowserWindow, nativeTheme, type Rectangle } from 'electron';
import type { Destination } from '../../shared/model/notice';
import { Channel } from '../../shared/owner/ipc';
import { builtFile } from '../os/folders';
import { showFailure } from './failure';
import { isOurPage, serveBridge } from './ipc';
import { showContextMenu } from './menus';
import { ORIGIN, serveSite } from './site';
import type { HostThread } from './thread/host-thread';

/** The one window. Closing it destroys it, so that the tray alone holds no renderer. */
export class MainWindow {
  private window: BrowserWindow | null = null;
  private size: Pick<Rectangle, 'width' | 'height'> = { width: 1100, height: 720 };
  private pageListens = false;
  private destination: Destination | undefined;

  constructor(private readonly host: HostThread) {}

  open(destination?: Destination): void {
    if (!app.isReady()) return void app.whenReady().then(() => this.open(destination));
    this.destination = destination ?? this.destination;
    this.deliverDestination();
    void app.dock?.show();
    this.window ??= this.create();
    if (this.window.isMinimized()) this.window.restore();
    this.window.show();
  }

  private create(): BrowserWindow {
    serveSite();
    const window = new BrowserWindow({
      ...this.size,
      useContentSize: true,
      minWidth: 390,
      minHeight: 480,
      show: false,
      title: 'Gangway',
      icon: builtFile('icons', 'window.png'),
      // The page's own canvas, so that nothing flashes while it loads.
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0d0e11' : '#f4f5f7',
      webPreferences: {
        preload: builtFile('preload', 'index.cjs'),
        sandbox: true,
        contextIsolation: true,
        spellcheck: false,
        devTools: !app.isPackaged,
      },
    });
    window.setMenuBarVisibility(false);
    // The size above made room for that bar.
    window.setContentSize(this.size.width, this.size.height);
    window.on('close', () => {
      const { width, height } = window.getContentBounds();
      if (window.isNormal()) this.size = { width, height };
    });
    window.on('closed', () => {
      this.window = null;
      this.pageListens = false;
      app.dock?.hide();
    });

    const contents = window.webContents;
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.on('will-frame-navigate', (event) => {
      // A reload is the only navigation there is.
      if (event.url !== `${ORIGIN}/`) event.preventDefault();
    });
    contents.on('context-menu', (_, params) => showContextMenu(params));
    contents.on('render-process-gone', (_, { reason }) => {
      if (reason === 'clean-exit') return;
      window.destroy();
      showFailure('The window closed unexpectedly', `Its process ended (${reason}). Your agents carry on.`);
    });
    contents.ipc.on(Channel.navigate, (event) => {
      if (!isOurPage(event)) return;
      this.pageListens = true;
      this.deliverDestination();
    });
    serveBridge(window, this.host);
    // This rejects only if the window is closed while it loads.
    window.loadURL(`${ORIGIN}/`).catch(() => {});
    return window;
  }

  private deliverDestination(): void {
    if (!this.pageListens || !this.destination) return;
    this.window?.webContents.send(Channel.navigate, this.destination);
    this.destination = undefined;
  }
}
