import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connectToHost } from '../../main/owner/local/client';
import { commandLine, launch, ROOT } from '../support/cli';

const OWN_NETWORK = ['unshare', '--user', '--map-root-user', '--net'];
const canMakeNetworks = spawnSync(OWN_NETWORK[0], [...OWN_NETWORK.slice(1), 'ip', 'link']).status === 0;

const AGENT = `
  const { connect } = await import(${JSON.stringify(join(ROOT, 'dist/main/index.js'))});
  const agent = await connect({ url: process.argv[1], code: process.argv[2], reconnectTimeoutMs: 1000 });
  const read = async () => console.log('read', (await agent.call('fs.read', { path: 'a' })).content);
  await read();
  process.stdin.on('data', read);`;

/** Two network namespaces joined by a cable, and to nothing else. Each is a prefix for commands. */
async function twoMachines() {
  const hold = async (command) => {
    const holder = launch([...command, 'sh', '-c', 'ip link set lo up && echo ready && exec cat']);
    await holder.see('ready');
    return holder.child.pid;
  };
  const enter = (pid) => ['nsenter', '--target', String(pid), '--user', '--net', '--preserve-credentials'];
  const first = await hold(OWN_NETWORK);
  const second = await hold([...enter(first), 'unshare', '--net']);
  const sh = async (pid, script) =>
    expect(await launch([...enter(pid), 'sh', '-ec', script]).ended).toMatchObject({ code: 0, stderr: '' });
  await sh(first, `ip link add cable type veth peer name cable netns ${second}`);
  await sh(first, 'ip address add 192.168.77.1/24 dev cable; ip link set cable up');
  await sh(second, 'ip address add 192.168.77.2/24 dev cable; ip link set cable up');
  await sh(first, 'until ip link show cable | grep -q "state UP"; do sleep 0.05; done');
  return [enter(first), enter(second)];
}

it.skipIf(!canMakeNetworks)('an agent on another machine gets in only while LAN is on', async () => {
  const [here, there] = await twoMachines();
  const command = [...here, process.execPath, join(ROOT, 'dist/main/cli.js')];
  const cli = commandLine({ files: { a: 'text' }, command });
  const host = await cli.start();
  const owner = await connectToHost(cli.dataFolder);
  const url = host.url.replace('127.0.0.1', '192.168.77.1');
  const agentWith = (code) => launch([...there, process.execPath, '--input-type=module', '-e', AGENT, url, code]);
  await agentWith(host.code).see('ECONNREFUSED');

  await owner.call('settings.update', { lan: true });
  const { server, pairing } = await owner.call('host.state');
  expect(server.urls).toContain(url);
  expect([host.code.length, pairing.code.length]).toEqual([6, 8]);
  const agent = agentWith(pairing.code);
  await agent.see('read text');

  await owner.call('settings.update', { lan: false });
  agent.child.stdin.write('\n');
  expect(await agent.ended).toMatchObject({ code: 1, stdout: 'read text\n' });
  await agentWith(pairing.code).see('ECONNREFUSED');
  owner.close();
});
