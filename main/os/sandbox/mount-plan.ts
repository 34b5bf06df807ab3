import { basename, dirname, join } from 'node:path';
import { isWithin } from '../folders';
import type { Cover, Layout } from './cell';

export const OWN_FOLDER = '/run/gangway/own';
const PIN_FOLDER = '/run/gangway/pin';

export const SYSTEM_FOLDERS: readonly string[] =
  '/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /gnu/store /snap /run/current-system /var/cache/fontconfig /var/lib/dpkg /home/linuxbrew/.linuxbrew'.split(
    ' ',
  );

/** Below the home folder: where package managers keep what they download. */
export const CACHE_FOLDERS: readonly string[] =
  '.cache .npm .cargo/registry .cargo/git go/pkg .m2/repository .gradle .yarn/berry .nuget/packages'.split(' ');

export function cacheFor(layout: Layout, folder: string): string {
  // Side by side, so that no command can swap one for a link.
  return join(layout.cache, folder.replaceAll('/', '-'));
}

/** What a sandbox sees as /tmp. It is on disk, so that work left there outlasts an idle stop. */
export function tempFor(own: string): string {
  return `${own}-tmp`;
}

type Mount = { at: string } & ({ kind: 'tmpfs' } | { kind: 'bind' | 'ro-bind' | 'ro-bind-try'; from: string });

function depth({ at }: Mount): number {
  return at.split('/').length;
}

function baseMounts(layout: Layout): Mount[] {
  const { home, dataFolder, folders, readable } = layout;
  const isGiven = (path: string): boolean => folders.some((folder) => folder.writable && isWithin(folder.path, path));
  const shown = [...SYSTEM_FOLDERS, ...readable.filter((path) => !isGiven(path))];
  const outermost = shown.filter(
    (path, index) =>
      !shown.some((other, at) => (other === path ? at < index : isWithin(other, path) && !isWithin(other, home))),
  );
  const homeIsGiven = folders.some(({ path }) => isWithin(path, home));
  const privateHome = homeIsGiven || home === '/' ? [] : [home];
  const caches = privateHome.flatMap(() => CACHE_FOLDERS);
  const showsData = [...outermost, ...folders.map(({ path }) => path)].some((path) => isWithin(path, dataFolder));
  const mounts: Mount[] = [
    { kind: 'bind', from: tempFor(layout.own), at: '/tmp' },
    ...['/var/tmp', PIN_FOLDER, ...privateHome].map((at): Mount => ({ kind: 'tmpfs', at })),
    ...outermost.map((at): Mount => ({ kind: 'ro-bind-try', from: at, at })),
    ...caches
      // Mounting below a folder that commands can change would follow whatever links they had left there.
      .filter((folder) => ![...outermost, ...folders.map(({ path }) => path)].some(overlaps(join(home, folder))))
      .map((folder): Mount => ({ kind: 'bind', from: cacheFor(layout, folder), at: join(home, folder) })),
    ...folders.map(({ path, writable }): Mount => ({ kind: writable ? 'bind' : 'ro-bind', from: path, at: path })),
    ...(showsData ? [{ kind: 'tmpfs', at: dataFolder } as const] : []),
    { kind: 'ro-bind', from: layout.own, at: OWN_FOLDER },
  ];
  // A mount hides those made earlier below it.
  return mounts.toSorted((a, b) => depth(a) - depth(b));
}

/** The names in /tmp that lead to other mounts. */
export function mountedInTemp(layout: Layout): Set<string> {
  return new Set(baseMounts(layout).flatMap(({ at }) => /^\/tmp\/([^/]+)/.exec(at)?.[1] ?? []));
}

function overlaps(path: string): (other: string) => boolean {
  return (other) => isWithin(other, path) || isWithin(path, other);
}

/**
 * Linux will not rename a folder that has a mount on it anywhere in the namespace. The mount goes on a second view,
 * which is then buried: on the folder itself it would stop files from being renamed in and out.
 */
function coverMounts(cover: Cover, own: string): Mount[] {
  const { path } = cover;
  if (cover.kind === 'hidden') return [{ kind: 'ro-bind', from: join(own, cover.standIn), at: path }];
  if (cover.kind === 'frozen') return [{ kind: 'ro-bind', from: path, at: path }];
  return [
    { kind: 'bind', from: dirname(path), at: PIN_FOLDER },
    { kind: 'tmpfs', at: join(PIN_FOLDER, basename(path)) },
    { kind: 'tmpfs', at: PIN_FOLDER },
  ];
}

// Freezing a folder shows it afresh, so what is hidden in it comes afterwards.
function inOrder(covers: Cover[]): Cover[] {
  return covers.toSorted((a, b) => Number(a.kind === 'hidden') - Number(b.kind === 'hidden'));
}

/** bubblewrap's arguments for the file system that `layout` describes. */
export function mountArguments(layout: Layout): string[] {
  const mounts = [...baseMounts(layout), ...inOrder(layout.covers).flatMap((cover) => coverMounts(cover, layout.own))];
  return mounts.flatMap((mount) =>
    mount.kind === 'tmpfs' ? ['--tmpfs', mount.at] : [`--${mount.kind}`, mount.from, mount.at],
  );
}

/** Adds mounts to a running sandbox. Paths reach it as arguments, three to a mount, and are never part of the script. */
export const MOUNT_SCRIPT = `while [ $# -gt 0 ]; do case $1 in
  tmpfs) mount -nc -t tmpfs tmpfs "$3";;
  bind) mount -nc --rbind "$2" "$3";;
  *) mount -nc --rbind "$2" "$3" && mount -nc --options-source=disable -o remount,bind,ro,nosuid,nodev "$3";;
esac || exit; shift 3; done`;

export function mountScriptArguments(covers: Cover[]): string[] {
  return inOrder(covers)
    .flatMap((cover) => coverMounts(cover, OWN_FOLDER))
    .flatMap((mount) => [mount.kind, mount.kind === 'tmpfs' ? '' : mount.from, mount.at]);
}
