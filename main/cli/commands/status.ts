import { MODE_NAMES } from '../../../shared/model/mode';
import { makeVisible, oneLine, plural } from '../../../shared/model/text';
import { withHost } from '../attach';
import { hostRows, listRows } from '../describe';
import { print, table } from '../output';

export async function run(flags: { json?: true }): Promise<void> {
  const [info, status] = await withHost((owner) => Promise.all([owner.call('host.info'), owner.call('host.status')]));
  if (flags.json) return print(JSON.stringify({ ...info, ...status }, null, 2));

  const agents = status.agents.map(
    ({ label, mode, connected }) => `${oneLine(label, 64)} (${connected ? 'connected' : 'away'}, ${MODE_NAMES[mode]})`,
  );
  print(
    `Gangway ${info.version} is running on ${info.runtime}, as process ${info.pid}.`,
    ...(status.paused ? ['All agents are paused.'] : []),
    '',
    ...table([
      ...hostRows(status),
      ['Pairing', status.pairingOpen ? 'Open. "gangway code" prints the code.' : 'Closed until "gangway code --new".'],
      ...listRows('Agents', agents.length > 0 ? agents : ['None yet']),
      ['Waiting', `${plural(status.approvals, 'approval')}, ${plural(status.questions, 'question')}`],
      ...listRows('Problems', status.problems.map(makeVisible)),
    ]),
  );
}
