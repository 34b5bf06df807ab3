import { release } from 'node:os';
import { messageOf } from '../../../shared/rpc/errors';
import { VERSION } from '../../../shared/version';
import { defaultDataFolder, INSTALL_FOLDER } from '../../os/folders';
import { NO_PTY } from '../../os/launcher';
import { platformLabel } from '../../os/platform';
import { connectToHost } from '../../owner/local/client';
import { findRipgrep } from '../../tools/search/program';
import { type Row, sandboxRow } from '../describe';
import { print, table } from '../output';

/** The parts that need a binary for this system. */
const NATIVE_PARTS: [name: string, load: () => Promise<unknown>][] = [
  ['Search', findRipgrep],
  ['Terminals', () => import('node-pty').catch(() => Promise.reject(new Error(NO_PTY)))],
  ['Watching', () => import('@parcel/watcher')],
];

async function hostRows(): Promise<Row[]> {
  const owner = await connectToHost();
  if (!owner) return [['Host', 'Not running']];
  const [{ version, runtime, pid }, { sandbox }] = await Promise.all([
    owner.call('host.info'),
    owner.call('host.status'),
  ]).finally(() => owner.close());
  return [['Host', `${version} on ${runtime}, process ${pid}`], sandboxRow(sandbox)];
}

/** Holds no secret, since it is meant to be pasted in public. */
export async function run(): Promise<void> {
  const parts = NATIVE_PARTS.map(([name, load]) =>
    load().then(
      (): Row => [name, 'Available'],
      (error: unknown): Row => [name, `Not available: ${messageOf(error).split('\n')[0]}`],
    ),
  );
  print(
    ...table([
      ['Gangway', VERSION],
      ['Node', process.versions.node],
      ['System', `${platformLabel()}, ${release()}`],
      ['Installed in', INSTALL_FOLDER],
      ['Data folder', defaultDataFolder()],
      ...(await Promise.all(parts)),
      ...(await hostRows()),
    ]),
  );
}
