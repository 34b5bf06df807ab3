import { app, clipboard, Menu, type MenuItemConstructorOptions, Tray } from 'electron';
import type { OwnerClient } from '../../shared/owner/client';
import type { OwnerState } from '../../shared/owner/state';
import { builtFile } from '../os/folders';
import { showFailure } from './failure';
import { loginItem, setStartAtLogin, startsAtLogin } from './login-item';
import { type TrayAction, type TrayIcon, type TrayItem, trayView } from './tray-menu';
import type { MainWindow } from './window';

// Agents can change the state thousands of times a second. No eye needs more than this.
const REDRAW_MS = 100;

function iconFile(icon: TrayIcon): string {
  // macOS tints an image whose name ends in Template to suit the menu bar.
  return builtFile('icons', process.platform === 'darwin' ? `${icon}Template.png` : `${icon}.png`);
}

export class StatusTray {
  private readonly tray = new Tray(iconFile('stopped'));
  private state: OwnerState | undefined;
  private atLogin = startsAtLogin();
  private redrawDue = false;
  private drawn = '';

  constructor(
    private readonly owner: OwnerClient,
    private readonly window: MainWindow,
  ) {
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.tray.on('click', () => window.open());
    loginItem.on('change', () => {
      this.atLogin = startsAtLogin();
      this.draw();
    });
  }

  show(state: OwnerState): void {
    this.state = state;
    if (this.redrawDue) return;
    this.redrawDue = true;
    setTimeout(() => {
      this.redrawDue = false;
      this.draw();
    }, REDRAW_MS);
  }

  private draw(): void {
    if (!this.state || this.tray.isDestroyed()) return;
    const view = trayView(this.state, this.atLogin);
    // Replacing a menu closes it under the pointer, so that is done only for a change that shows.
    const drawn = JSON.stringify(view);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const separator = { type: 'separator' } as const;
    const template = view.groups.flatMap((group) => [separator, ...group.map((item) => this.menuItem(item))]);
    this.tray.setContextMenu(Menu.buildFromTemplate(template.slice(1)));
    this.tray.setImage(iconFile(view.icon));
    this.tray.setToolTip(view.tooltip);
  }

  private menuItem({ label, action, checked }: TrayItem): MenuItemConstructorOptions {
    if (!action) return { label, enabled: false };
    const click = (): void =>
      void this.perform(action).catch((error: unknown) => {
        // The menu has ticked its own box, which must go back to what is true.
        this.drawn = '';
        this.draw();
        showFailure('Nothing was changed', error);
      });
    return { label, click, checked, type: checked === undefined ? 'normal' : 'checkbox' };
  }

  private async perform(action: TrayAction): Promise<unknown> {
    switch (action.type) {
      case 'open':
        return this.window.open(action.destination);
      case 'copy':
        return clipboard.writeText(action.text);
      case 'regenerate':
        return this.owner.call('pairing.regenerate');
      case 'lan':
        return this.owner.call('settings.update', { lan: action.on });
      case 'pause':
        return this.owner.call('agents.pause', { paused: action.on });
      case 'server':
        return this.owner.call(action.on ? 'server.start' : 'server.stop');
      case 'office':
        return this.owner.call(action.on ? 'office.start' : 'office.stop');
      case 'login':
        return setStartAtLogin(action.on);
      case 'update':
        return this.owner.call('update.install');
      case 'quit':
        return app.quit();
    }
  }
}
