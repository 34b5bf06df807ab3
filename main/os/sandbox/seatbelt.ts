import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../../shared/rpc/errors';
import type { Spawner } from '../launcher';
import { type Backend, type Cell, type Layout, whenReady } from './cell';
import { helperCommand, helperEnvironment } from './helper';
import { seatbeltProfile, tempFolderOf } from './seatbelt-profile';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

function probe(): Promise<string | undefined> {
  return promisify(execFile)(SANDBOX_EXEC, ['-p', '(version 1)(allow default)', '/usr/bin/true']).then(
    () => undefined,
    (error: unknown) => `sandbox-exec cannot start, as it cannot from within another sandbox (${messageOf(error)}).`,
  );
}

async function start(layout: Layout): Promise<Cell> {
  const temp = tempFolderOf(layout);
  mkdirSync(temp, { recursive: true });
  const proxy = createServer().listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const { text, parameters } = seatbeltProfile(layout, (proxy.address() as AddressInfo).port);
  const id = randomUUID();
  const definitions = Object.entries(parameters).map(([name, value]) => `-D${name}=${value}`);
  const child = spawn(SANDBOX_EXEC, ['-p', text, ...definitions, '--', ...helperCommand(id)], {
    env: { ...helperEnvironment(), TMPDIR: temp },
    cwd: '/',
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    detached: true,
  });
  await whenReady(child).catch((error: unknown) => {
    proxy.close();
    throw error;
  });
  const covered = new Set(layout.covers.map(({ kind, path }) => kind + path));
  return {
    id,
    spawner: child as unknown as Spawner,
    hasOwnNetwork: false,
    env: { TMPDIR: temp, XDG_CACHE_HOME: layout.cache, npm_config_cache: join(layout.cache, 'npm') },
    proxy,
    // A profile cannot change, but it goes by name, and so still holds for a file that was replaced.
    cover: async (covers) => covers.every(({ kind, path }) => covered.has(kind + path)),
    hasStrays: () => true,
    stillness: () => undefined,
    // Its servers listen on this machine's own loopback, and are reached as any other is.
    ports: () => [],
    connect: () => Promise.reject(new Error('This sandbox has no network of its own.')),
    pids: () => new Map(),
    kill: () => void child.stdin?.end(),
  };
}

export const seatbelt: Backend = { name: 'Seatbelt', probe, ownFolder: (own) => own, start };
