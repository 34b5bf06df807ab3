import { failure } from '../../../shared/rpc/errors';
import { withHost } from '../attach';
import { print } from '../output';

export async function run(flags: { new?: true }): Promise<void> {
  const pairing = await withHost(async (owner) =>
    flags.new ? owner.call('pairing.regenerate') : (await owner.call('host.state')).pairing,
  );
  if (!pairing.open) throw failure('pairing_closed', `Pairing is closed. ${pairing.reason}`);
  print(pairing.code);
}
