import type { Bridge, DesktopApi } from '../../shared/owner/bridge';

declare global {
  interface Window {
    gangway?: Bridge;
  }
}

/** Absent in a browser. */
export const desktop: DesktopApi | undefined = window.gangway?.desktop;

export async function openExternal(url: string): Promise<void> {
  if (desktop) await desktop.openExternal(url);
  else window.open(url, '_blank', 'noopener,noreferrer');
}
