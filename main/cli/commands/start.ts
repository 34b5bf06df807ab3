import { pairingLink } from '../../../shared/model/server';
import { messageOf } from '../../../shared/rpc/errors';
import type { OwnerClient } from '../../../shared/owner/client';
import { VERSION } from '../../../shared/version';
import { startHere } from '../attach';
import { addressRows, codeLife, hostRows, type Row } from '../describe';
import { hostOptionsFrom, type StartFlags } from '../flags';
import { narrator } from '../narrator';
import { paint, print, table } from '../output';
import { hasKeyboard, Prompt } from '../prompt';

/** The link is as good as the owner's own keyboard, so it never goes where output is kept. */
async function panelRow(owner: OwnerClient): Promise<Row> {
  if (!process.stdout.isTTY) return ['Panel', '"gangway open" gives a link.'];
  return ['Panel', await owner.call('panel.link').then(({ url }) => url, messageOf)];
}

async function printBanner(owner: OwnerClient, flags: StartFlags): Promise<void> {
  // This waits to hear whether there is a sandbox, which the short banner does not mention.
  const status = flags.quiet ? undefined : await owner.call('host.status');
  const state = await owner.call('host.state');
  const { server, pairing, publicUrl } = state;
  const code: Row = [
    'Pairing code',
    pairing.open ? `${paint('bold', pairing.code)}  ${paint('dim', `(${codeLife(pairing)})`)}` : pairing.reason,
  ];
  if (!status) print(...table([code, ...addressRows(state)]));
  else print(paint('bold', `Gangway ${VERSION}`), '', ...table([code, ...hostRows(status), await panelRow(owner)]), '');
  if (flags.qr && pairing.open)
    print(...(await import('../qr')).qrLines(pairingLink(server, publicUrl, pairing.code)), '');
}

export async function run(flags: StartFlags): Promise<void> {
  const [host, attends] = await Promise.all([
    startHere({ ...hostOptionsFrom(flags), startedIn: process.cwd() }),
    hasKeyboard(),
  ]);
  const owner = host.owner();
  let prompt: Prompt | undefined;
  try {
    await owner.call('server.start');
    prompt = attends ? new Prompt(owner, () => void host.close()) : undefined;
    const narrate = narrator(flags.quiet === true, prompt?.say ?? print);
    const banner = printBanner(owner, flags);
    // Agents may already be calling, and must find someone to ask; what they cause is shown after the banner.
    owner.subscribe(
      (state, event) =>
        void banner.then(
          () => {
            narrate(state, event);
            prompt?.follow(state);
          },
          () => {},
        ),
      { attends },
    );
    await banner;
    if (!flags.quiet) {
      print(attends ? 'Approvals and questions appear here. Ctrl-C stops.' : 'Answer approvals in the panel.');
    }
    await host.closed;
  } finally {
    prompt?.close();
    await host.close();
  }
}
