import { app } from 'electron';
import type { AppUpdater } from 'electron-updater';
import type { OwnerClient } from '../../shared/owner/client';
import { updateFeed } from '../os/installation';
import type { Updater } from '../owner/updates';

const CHECK_EVERY_MS = 24 * 3_600_000;

async function load(): Promise<AppUpdater> {
  await app.whenReady();
  const { autoUpdater } = (await import('electron-updater')).default;
  return Object.assign(autoUpdater, {
    autoDownload: false,
    autoInstallOnAppQuit: false,
    logger: null,
    // It would otherwise send an id by which the feed could tell one computer from another.
    requestHeaders: { 'x-user-staging-id': '' },
  });
}

/** Undefined for a build that names no feed. */
export function createUpdater(): Updater | undefined {
  const feed = app.isPackaged && updateFeed();
  if (!feed) return undefined;
  return {
    async check() {
      const result = await (await load()).checkForUpdates();
      if (!result) throw new Error(`This copy was not put here by an installer. Get a new one from ${feed}`);
      return result.isUpdateAvailable ? result.updateInfo.version : null;
    },
    async install() {
      const updater = await load();
      // This rejects unless the download has the SHA-512 that the feed lists.
      await updater.downloadUpdate();
      await new Promise<void>((resolve, reject) => {
        updater.once('error', reject);
        app.once('before-quit', () => resolve());
        updater.quitAndInstall(true, true);
      });
    },
  };
}

/** A failure, as when offline, is left for Settings to show. */
export function checkDaily(owner: OwnerClient): void {
  const check = (): void => void owner.call('update.check').catch(() => {});
  check();
  setInterval(check, CHECK_EVERY_MS).unref();
}
