import { withHost } from '../attach';
import { print } from '../output';

export async function run(): Promise<void> {
  await withHost(async (owner) => {
    await owner.call('host.quit');
    // The host keeps this socket until its port and its data folder are free for the next one.
    await owner.closed;
  });
  print('Gangway has stopped.');
}
