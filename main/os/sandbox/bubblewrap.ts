import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { type AddressInfo, Server, Socket } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { messageOf } from '../../../shared/rpc/errors';
import type { Spawner } from '../launcher';
import { trySignal } from '../process-tree';
import { SYSTEM_PATH } from '../system-program';
import { type Backend, type Cell, type Cover, type Layout, whenReady } from './cell';
import { withNoOtherDescriptors } from './descriptors';
import { HELPER_FLAGS, helperCommand, helperEnvironment, type PortRequest } from './helper';
import {
  CACHE_FOLDERS,
  cacheFor,
  MOUNT_SCRIPT,
  mountArguments,
  mountedInTemp,
  mountScriptArguments,
  OWN_FOLDER,
  tempFor,
} from './mount-plan';
import { hasStrays, innerPids, listeningPorts, stillness } from './namespace';

const run = promisify(execFile);
const SYSTEM = { env: { PATH: SYSTEM_PATH, LC_ALL: 'C' }, cwd: '/', timeout: 30_000 };
const ISOLATION = ['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'];
const KERNEL_FOLDERS = ['--proc', '/proc', '--dev', '/dev'];
const INFO_FD = 4;
const GATE = ['--info-fd', String(INFO_FD), '--file', String(INFO_FD + 1), '/.gangway'];
// With the root read-only, no command can plant a program or library that `addCovers` would run.
const SEAL = ['--remount-ro', '/', '--chdir', '/', '--'];

function appArmorRestricts(): boolean {
  const setting = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
  return existsSync(setting) && readFileSync(setting, 'latin1').startsWith('1');
}

async function probe(): Promise<string | undefined> {
  try {
    await run('bwrap', [...ISOLATION, '--ro-bind', '/', '/', ...KERNEL_FOLDERS, 'true'], SYSTEM);
    return undefined;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    if (code === 'ENOENT') return 'bubblewrap is not installed. Install the "bubblewrap" package.';
    const advice = appArmorRestricts()
      ? "AppArmor restricts user namespaces here. Gangway's .deb installs a profile that allows them."
      : 'It needs unprivileged user namespaces, which containers and some systems switch off.';
    return `bubblewrap cannot start (${stderr?.trim() || messageOf(error)}). ${advice}`;
  }
}

/** Root has no capabilities inside, but still owns these. */
function rootSecretArguments(): string[] {
  if (process.getuid?.() !== 0) return [];
  const hostKeys = existsSync('/etc/ssh') ? readdirSync('/etc/ssh').filter((name) => name.endsWith('_key')) : [];
  const files = ['shadow', 'shadow-', 'gshadow', 'gshadow-', 'krb5.keytab', ...hostKeys.map((name) => `ssh/${name}`)];
  const folders = ['ssl/private', 'letsencrypt', 'wireguard', 'NetworkManager/system-connections'];
  const present = (names: string[]): string[] => names.map((name) => join('/etc', name)).filter(existsSync);
  return [
    ...present(files).flatMap((path) => ['--ro-bind', '/dev/null', path]),
    ...present(folders).flatMap((path) => ['--tmpfs', path]),
  ];
}

function connector(helper: ChildProcess): Cell['connect'] {
  const waiting = new Map<unknown, (socket: unknown) => void>();
  let lastId = 0;
  helper.on('message', (id, socket) => waiting.get(id)?.(socket));
  helper.once('close', () => waiting.forEach((settle) => settle(undefined)));
  return async (port) => {
    const id = ++lastId;
    const socket = await new Promise((settle) => {
      waiting.set(id, settle);
      helper.send({ id, port } satisfies PortRequest, (error) => error && settle(undefined));
    });
    waiting.delete(id);
    if (socket instanceof Socket) return socket;
    throw new Error(`Nothing in the sandbox answers on port ${port}.`);
  };
}

/**
 * bubblewrap mounts in one user namespace, and then runs its command in a second, which may not mount.
 * It is held at a read of the gate until the first has been opened, since nothing names that one afterwards.
 */
async function openMountingNamespace(child: ChildProcess): Promise<{ init: number; namespace: number }> {
  const [info, gate] = (child.stdio as unknown as Duplex[]).slice(INFO_FD) as [Duplex, Duplex];
  gate.on('error', () => {}).resume();
  try {
    const { 'child-pid': init } = JSON.parse(await text(info)) as { 'child-pid': number };
    return { init, namespace: openSync(`/proc/${init}/ns/user`, 'r') };
  } finally {
    gate.end();
  }
}

async function addCovers(init: number, namespace: number, covers: Cover[]): Promise<boolean> {
  const enter = [`--user=/proc/${process.pid}/fd/${namespace}`, `--mount=/proc/${init}/ns/mnt`];
  const script = ['sh', '-c', MOUNT_SCRIPT, 'sh', ...mountScriptArguments(covers)];
  return run('nsenter', [...enter, '--preserve-credentials', ...script], SYSTEM).then(
    () => true,
    () => false,
  );
}

/** bubblewrap would follow a link that a command had left on the way to a mount, so each such way is made afresh. */
function prepareTemp(layout: Layout): void {
  const temp = tempFor(layout.own);
  mkdirSync(temp, { recursive: true });
  chmodSync(temp, 0o1777);
  const mounted = mountedInTemp(layout);
  for (const name of readdirSync(temp))
    if (mounted.has(name)) renameSync(join(temp, name), join(temp, `.${name.slice(0, 32)}-${randomUUID()}`));
}

async function start(layout: Layout): Promise<Cell> {
  prepareTemp(layout);
  for (const folder of CACHE_FOLDERS) mkdirSync(cacheFor(layout, folder), { recursive: true });
  const id = randomUUID();
  const args = [
    ...ISOLATION,
    ...GATE,
    ...mountArguments(layout),
    ...rootSecretArguments(),
    ...KERNEL_FOLDERS,
    ...SEAL,
    ...helperCommand(id),
    HELPER_FLAGS.ownNetwork,
  ];
  // The helper's own pipes and files go in memory, where a full disk does not reach.
  const env = { ...helperEnvironment(), PATH: SYSTEM_PATH, TMPDIR: '/var/tmp' };
  const child = withNoOtherDescriptors(['pipe', 'pipe', 'pipe', 'ipc', 'pipe', 'pipe'], (stdio) =>
    spawn('bwrap', args, { env, cwd: '/', stdio, detached: true }),
  );
  const [ready, opened] = await Promise.allSettled([whenReady(child), openMountingNamespace(child)]);
  if (ready.status === 'rejected' || opened.status === 'rejected' || !(ready.value instanceof Server)) {
    child.kill('SIGKILL');
    if (opened.status === 'fulfilled') closeSync(opened.value.namespace);
    throw ready.status === 'rejected' ? ready.reason : new Error('its namespaces could not be opened');
  }
  const { init, namespace } = opened.value;
  const proxyPort = (ready.value.address() as AddressInfo).port;
  child.once('close', () => closeSync(namespace));
  return {
    id,
    spawner: child as unknown as Spawner,
    hasOwnNetwork: true,
    env: { TMPDIR: '/tmp', XDG_CACHE_HOME: join(layout.home, '.cache') },
    proxy: ready.value,
    cover: (covers) => addCovers(init, namespace, covers),
    hasStrays: () => hasStrays(init),
    stillness: () => stillness(init),
    ports: () => listeningPorts(init).filter((port) => port !== proxyPort),
    connect: connector(child),
    pids: () => innerPids(init),
    // The kernel ends a namespace's other processes with its first.
    kill: () => void (child.exitCode === null && child.signalCode === null && trySignal(init, 'SIGKILL')),
  };
}

export const bubblewrap: Backend = { name: 'bubblewrap', probe, ownFolder: () => OWN_FOLDER, start };
