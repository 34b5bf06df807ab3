import { isNewer } from '../../../shared/model/update';
import { failure } from '../../../shared/rpc/errors';
import { VERSION } from '../../../shared/version';
import { IS_PACKAGED_APP, npmPrefix, updateFeed } from '../../os/installation';
import { connectToHost } from '../../owner/local/client';
import { withHost } from '../attach';
import { print } from '../output';
import { openTrayApp } from '../tray-app';
import { downloadPackage, latestRelease, type Release } from '../update/feed';
import { installPackage } from '../update/npm';

async function updateApp(feed: string, { version }: Release): Promise<void> {
  const byHand = `Run the installer from ${feed} instead.`;
  if (!isNewer(version, VERSION)) throw failure('cannot_update', `The app installs only newer versions. ${byHand}`);
  if (!(await openTrayApp())) throw failure('cannot_update', `The app updates itself only on a desktop. ${byHand}`);
  await withHost((owner) => owner.call('update.install'));
  print(`Gangway is restarting as ${version}.`);
}

async function updatePackage(feed: string, release: Release): Promise<void> {
  const prefix = npmPrefix();
  if (!prefix) throw failure('cannot_update', `This copy belongs to a project. Update it there, from ${feed}`);
  // A running host reads its own files as it needs them, and they would be gone.
  const running = await connectToHost();
  running?.close();
  if (running) throw failure('already_running', 'Gangway is running. End it with "gangway stop", then update.');
  installPackage(await downloadPackage(feed, release), prefix);
  print(`Gangway ${release.version} is installed.`);
}

export async function run(flags: { checkOnly?: true; force?: true }): Promise<void> {
  const feed = updateFeed();
  if (!feed) return print(`Gangway ${VERSION} was built without an update feed. Update it the way it was installed.`);
  const release = await latestRelease(feed);
  const newer = isNewer(release.version, VERSION);
  print(newer ? `Update available: ${VERSION} → ${release.version}` : `Gangway ${VERSION} is up to date.`);
  if (flags.checkOnly || !(newer || flags.force)) return;
  // An older version would refuse this one's history.
  if (isNewer(VERSION, release.version)) throw failure('cannot_update', `The feed has only ${release.version}.`);
  await (IS_PACKAGED_APP ? updateApp : updatePackage)(feed, release);
}
