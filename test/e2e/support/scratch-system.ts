import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './desktop';

const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const OVERLAY = `
  mount -t tmpfs tmpfs "$0"
  for name in etc opt usr var; do
    mkdir "$0/$name" "$0/$name.work"
    mount -t overlay overlay -o "lowerdir=/$name,upperdir=$0/$name,workdir=$0/$name.work" "/$name"
  done
  echo ready
  while read -r _; do :; done`;

/**
 * This machine as root sees it, with an ordinary user added. What is installed there, and every process started
 * there, goes when it closes. Only `folder` is shared, and holds that user's home.
 */
export async function scratchSystem(folder) {
  chmodSync(folder, 0o755);
  const [layers, home] = [join(folder, 'layers'), join(folder, 'user')];
  await run('mkdir', layers);
  const namespaces = ['--mount', '--pid', '--fork', '--mount-proc'];
  const holder = spawn('unshare', [...namespaces, 'bash', '-ec', OVERLAY, layers], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(holder, 'exit');
  await Promise.race([once(holder.stdout, 'data'), ended.then(() => Promise.reject(new Error('No overlay.')))]);

  const enter = [`--mount=/proc/${holder.pid}/ns/mnt`, `--pid=/proc/${holder.pid}/ns/pid_for_children`];
  const asRoot = (...command) => run('nsenter', ...enter, 'env', '-i', `PATH=${PATH}`, ...command);
  await asRoot('useradd', '--create-home', '--home-dir', home, '--shell', '/bin/bash', 'newcomer');
  const cookie = join(folder, 'display');
  copyFileSync(process.env.XAUTHORITY, cookie);
  chmodSync(cookie, 0o644);
  const display = [`DISPLAY=${process.env.DISPLAY}`, `XAUTHORITY=${cookie}`, 'DBUS_SESSION_BUS_ADDRESS=disabled:'];
  const user = ['setpriv', '--reuid=newcomer', '--regid=newcomer', '--init-groups', 'env', '-C', home];
  const variables = [`HOME=${home}`, 'USER=newcomer', 'SHELL=/bin/bash', ...display];
  return {
    home,
    display,
    asRoot,
    asUser: (...command) => asRoot(...user, ...variables, ...command),
    async close() {
      holder.stdin.end();
      await ended;
    },
  };
}
