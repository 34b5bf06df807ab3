import { isNewer } from '../../../shared/model/update';
import { VERSION } from '../../../shared/version';
import { updateFeed } from '../../os/installation';
import { update } from './store';

/** Raises the banner if the feed has a newer version. Being offline is no reason to say anything. */
export async function lookForUpdate(signal: AbortSignal): Promise<void> {
  const feed = updateFeed();
  if (!feed) return;
  const { latestRelease } = await import('../update/feed');
  const release = await latestRelease(feed, signal).catch(() => null);
  if (release && isNewer(release.version, VERSION)) update({ newVersion: release.version });
}
