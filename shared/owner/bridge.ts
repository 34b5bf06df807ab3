import type { Destination } from '../model/notice';
import type { OwnerTransport } from './wire';

/** The links that may be handed to the system. Any other kind could start a program. */
export const OPENABLE_PROTOCOLS: ReadonlySet<string> = new Set(['http:', 'https:', 'mailto:']);

/** What only the tray app can do for its window. */
export interface DesktopApi {
  /** The system's folder picker. Null when cancelled. */
  chooseFolder(): Promise<string | null>;
  /** Opens an http, https or mailto link in the system's own app. */
  openExternal(url: string): Promise<void>;
  startsAtLogin(): Promise<boolean>;
  setStartAtLogin(on: boolean): Promise<void>;
  /** Puts the `gangway` command in the owner's own folder of programs, and gives that folder. */
  installCommand(): Promise<string>;
}

/** `window.gangway` in the tray app. A browser has none, and reaches the host over a WebSocket. */
export interface Bridge {
  owner: OwnerTransport;
  desktop: DesktopApi;
  /** The tray or a notification was clicked. A destination sent before this is called is delivered then. */
  onNavigate(listener: (destination: Destination) => void): void;
}
