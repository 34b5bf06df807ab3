import { rm, writeFile } from 'node:fs/promises';
import { draftIn } from '../change-files';
import { NO_SENSOR, type Reports, type Sensor } from './sensor';

// Far longer than these systems take to report a change.
const BARRIER_MS = 2000;

/**
 * macOS and Windows: one watch for the whole tree. Reports come late but in order,
 * so the barrier makes a file of its own and waits to hear of it.
 */
export async function recursiveSensor(root: string, reports: Reports): Promise<Sensor> {
  const awaited = new Map<string, () => void>();
  let subscription: { unsubscribe(): Promise<void> };
  try {
    const { default: watcher } = await import('@parcel/watcher');
    subscription = await watcher.subscribe(
      root,
      (error, events = []) => {
        if (error) reports.lost();
        for (const { path } of events) reports.changed(path);
        for (const { path } of events) awaited.get(path)?.();
      },
      // Left to itself it would look for Watchman first.
      { ignore: ['**/node_modules/*/**'], backend: backend() },
    );
  } catch {
    return NO_SENSOR;
  }

  return {
    cover: () => true,
    release() {},
    async barrier() {
      const marker = draftIn(root);
      let timer: NodeJS.Timeout | undefined;
      const heard = await new Promise<boolean>((resolve) => {
        awaited.set(marker, () => resolve(true));
        timer = setTimeout(resolve, BARRIER_MS, false);
        writeFile(marker, '', { flag: 'wx' }).catch(() => resolve(false));
      });
      clearTimeout(timer);
      awaited.delete(marker);
      await rm(marker, { force: true }).catch(() => {});
      if (!heard) reports.lost();
    },
    close: () => subscription.unsubscribe().catch(() => {}),
  };
}

function backend(): 'fs-events' | 'windows' | 'inotify' {
  return process.platform === 'darwin' ? 'fs-events' : process.platform === 'win32' ? 'windows' : 'inotify';
}
