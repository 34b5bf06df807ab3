import { OTHER_APP } from '../../../shared/model/invitation';
import { withHost } from '../attach';
import { attachOrDetach } from '../detached';
import { Relay } from '../relay';
import { openTrayApp } from '../tray-app';

export async function run({ name = OTHER_APP }: { name?: string }): Promise<void> {
  let launching = true;
  const relay = new Relay(async () => {
    // Only at launch: an agent's next call must not bring back a host that the owner has ended.
    if (launching) {
      launching = false;
      if (!(await openTrayApp())) (await attachOrDetach()).close();
    }
    return withHost((owner) => owner.call('apps.ticket', { name }));
  }, process.stdout);
  await relay.run(process.stdin);
}
