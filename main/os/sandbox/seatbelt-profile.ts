import { join } from 'node:path';
import type { Cover, Layout } from './cell';

const SYSTEM_FOLDERS =
  '/usr /bin /sbin /opt /nix/store /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Library/Preferences /Applications /private/etc /private/var/db/timezone /private/var/db/dyld /private/var/select /private/var/db/xcode_select_link';

// Users and groups, logging, and certificate checks. Not the key chain, the pasteboard, Launch Services or DNS.
const SERVICES =
  'com.apple.system.opendirectoryd.libinfo com.apple.system.opendirectoryd.membership com.apple.system.notification_center com.apple.system.logger com.apple.logd com.apple.bsd.dirhelper com.apple.trustd.agent com.apple.FSEvents';

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+"))
(allow mach-lookup ${SERVICES.split(' ')
  .map((name) => `(global-name "${name}")`)
  .join(' ')})`;

export interface Profile {
  text: string;
  /** The values of its parameters. No path is written into the text, so none can be taken for a rule. */
  parameters: Record<string, string>;
}

export function tempFolderOf(layout: Layout): string {
  return join(layout.cache, 'tmp');
}

/** In a profile the last rule that matches decides. */
export function seatbeltProfile(layout: Layout, proxyPort: number): Profile {
  const parameters: Record<string, string> = {};
  let count = 0;
  const rule = (verdict: string, filter: 'subpath' | 'literal', paths: string[]): string[] =>
    paths.map((path) => {
      parameters[`P${count}`] = path;
      return `(${verdict} (${filter} (param "P${count++}")))`;
    });
  const covered = (kind: Cover['kind']): string[] =>
    layout.covers.filter((cover) => cover.kind === kind).map(({ path }) => path);
  const folders = layout.folders.map(({ path }) => path);
  const writable = layout.folders.filter((folder) => folder.writable).map(({ path }) => path);
  const lines = [
    BASE,
    ...rule('allow file-read*', 'subpath', [...SYSTEM_FOLDERS.split(' '), ...layout.readable, ...folders]),
    ...rule('allow file-write*', 'subpath', writable),
    ...rule('deny file-read-data file-write*', 'subpath', [layout.dataFolder]),
    ...rule('allow file-read-data', 'subpath', [layout.own]),
    ...rule('allow file-read* file-read-data file-write*', 'subpath', [layout.cache]),
    ...rule('deny file-write*', 'subpath', covered('frozen')),
    ...rule('deny file-read-data file-write* file-link', 'literal', covered('hidden')),
    ...rule('deny file-write-unlink', 'literal', [...writable, layout.cache, ...covered('pinned')]),
    // There is no private loopback, so connecting to any other local port would reach the owner's own servers.
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    `(allow network-outbound (remote ip "localhost:${proxyPort}"))`,
  ];
  return { text: lines.join('\n'), parameters };
}
