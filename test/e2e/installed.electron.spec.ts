import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { chromium } from '@playwright/test';
import { listInFeed } from '../../build/installer/feed.js';
import { serveFeed } from '../support/feed';
import { makeTempFolder, writeFiles } from '../support/folders';
import { run, trayIcon, windowsOnScreen } from './support/desktop';
import { attach, startProgram } from './support/launch';
import { ROOT, ROOT_SWITCHES } from './support/machine';
import { doRealWork } from './support/real-work';
import { scratchSystem } from './support/scratch-system';
import { expect, openPane, test } from './support/test';

let release, feed;
test.beforeAll(async () => {
  release = makeTempFolder('release');
  feed = await serveFeed(release);
  // Compressing would take longer than all the rest.
  const env = { ...process.env, DPKG_DEB_COMPRESSOR_TYPE: 'none', GANGWAY_UPDATE_FEED: feed.url };
  execFileSync(process.execPath, [join(ROOT, 'build/dist.js'), '--out', release, 'dir', 'deb'], { env });
});
test.afterAll(() => {
  feed.close();
  rmSync(release, { recursive: true });
});

const built = (suffix) =>
  join(
    release,
    readdirSync(release).find((name) => name.endsWith(suffix)),
  );

/** A release has no inspector for Playwright to start it with, so its window is reached as a browser's would be. */
async function openPackaged(machine) {
  const flags = [...ROOT_SWITCHES, '--remote-debugging-port=0', '--port', '0', '--cwd', machine.workspace];
  const app = startProgram(join(built('-unpacked'), 'gangway-app'), flags, { env: machine.env, cwd: machine.home });
  try {
    await expect.poll(() => app.output).toContain('DevTools listening');
    const owner = await attach(machine);
    const [context] = (await chromium.connectOverCDP(app.output.match(/ws:\S+/)[0])).contexts();
    return { app, owner, page: context.pages()[0] ?? (await context.waitForEvent('page')) };
  } catch (error) {
    await app.stop();
    throw error;
  }
}

test('the packaged app does real work, and keeps it through a restart', async ({ machine }) => {
  const { workspace } = machine;
  writeFiles(machine.home, { 'outside.txt': 'private' });
  let { app, owner, page } = await openPackaged(machine);
  try {
    const code = await page.getByTestId('pairing-code').textContent();
    const agent = await doRealWork({ url: owner.state.server.urls[0], code, workspace });
    const outside = await agent.call('shell.exec', { command: `cat ${machine.home}/outside.txt` });
    expect(outside).toMatchObject({ exitCode: 1, sandboxed: true });

    await owner.call('apps.apply', { app: 'cursor', action: 'add' });
    const { gangway } = JSON.parse(readFileSync(join(machine.home, '.cursor/mcp.json'), 'utf8')).mcpServers;
    const cursor = new Client({ name: 'test', version: '1' });
    // With no PATH there is no Node.
    await cursor.connect(new StdioClientTransport({ ...gangway, env: { ...machine.env, ...gangway.env, PATH: '' } }));
    const read = await cursor.callTool({ name: 'fs_read', arguments: { path: 'src/cart.js' } });
    await cursor.close();
    expect(read.content[0].text).toContain('item.quantity');

    await owner.call('host.quit');
    expect(await app.exited).toBe(0);
    ({ app, page } = await openPackaged(machine));
    await openPane(page, 'Log');
    await expect(page.getByRole('grid', { name: 'Calls' })).toContainText('Edit src/cart.js');

    await openPane(page, 'Settings');
    await page.getByRole('button', { name: 'Install command' }).click();
    await expect(page.getByText('Installed in')).toBeVisible();
    const status = execFileSync(join(machine.home, '.local/bin/gangway'), ['status'], { env: machine.env });
    expect(String(status)).toContain('running on Electron');
  } finally {
    await app.stop();
  }
});

test('the .deb installs, opens from its desktop entry for an ordinary user, and goes', async ({ machine }) => {
  test.skip(process.getuid() !== 0, 'Installing needs root.');
  const system = await scratchSystem(machine.root);
  const { asRoot, asUser, home } = system;
  try {
    await asRoot('dpkg', '--install', built('.deb'));
    await asRoot('desktop-file-validate', '/usr/share/applications/gangway.desktop');
    expect(await asRoot('dpkg-query', '--show', '--showformat=${Depends}', 'gangway')).toContain('bubblewrap');
    expect(await asRoot('cat', '/opt/Gangway/resources/apparmor-profile')).toContain('userns');

    // The usual port may be taken on this machine.
    const data = join(home, '.local/share/gangway');
    await asUser('sh', '-c', `mkdir -p ${data} && echo '{"port":0}' > ${data}/settings.json`);
    await asUser('sh', '-c', 'gtk-launch gangway >/dev/null 2>&1');
    await trayIcon();
    await expect
      .poll(async () => (await windowsOnScreen('--name', '^Gangway$')).some(({ width }) => width > 800))
      .toBe(true);

    const { server, workspace } = JSON.parse(await asUser('gangway', 'status', '--json'));
    expect(workspace).toBe(join(home, 'Gangway'));
    const [code] = (await asUser('oac', 'code')).match(/\d{6}/);
    await doRealWork({ url: server.urls[0], code, workspace });
    expect(await asRoot('stat', '-c', '%U', join(workspace, 'count.txt'))).toBe('newcomer');
    await asUser('gangway', 'undo', '--yes');
    expect(existsSync(join(workspace, 'count.txt'))).toBe(false);
    await asUser('gangway', 'stop');

    await asRoot('dpkg', '--remove', 'gangway');
    const installed = ['/opt/Gangway', '/usr/bin/gangway', '/usr/bin/oac', '/etc/apparmor.d/gangway'];
    for (const path of installed) await asRoot('test', '!', '-e', path, '-a', '!', '-L', path);
    expect(existsSync(join(data, 'gangway.db')), "the user's history stays").toBe(true);
  } finally {
    await system.close();
  }
});

test('the installed app updates itself from the feed, unless the checksum is wrong', async ({ machine }) => {
  test.skip(process.getuid() !== 0, 'Installing needs root.');
  const [tree, newer] = [join(machine.root, 'tree'), join(release, 'newer.deb')];
  const index = built(process.arch === 'x64' ? 'latest-linux.yml' : `${process.arch}.yml`);
  const first = built('.deb');
  await run('dpkg-deb', '--raw-extract', first, tree);
  await run('sed', '-i', 's/^Version: .*/Version: 9.0.0/', join(tree, 'DEBIAN/control'));
  await run('dpkg-deb', '-Znone', '--build', tree, newer);
  listInFeed(index, '9.0.0', newer);
  const listed = readFileSync(index, 'utf8');
  writeFileSync(index, listed.replace(/sha512: \S+/, `sha512: ${'A'.repeat(86)}==`));

  const { asRoot, display, close } = await scratchSystem(machine.root);
  // As root, because for anyone else the system would ask for a password.
  const owning = (...command) =>
    asRoot(`HOME=${machine.home}`, `GANGWAY_HOME=${machine.dataFolder}`, ...display, ...command);
  const version = () => asRoot('dpkg-query', '--show', '--showformat=${Version}', 'gangway');
  try {
    await asRoot('dpkg', '--install', first);
    feed.requests.length = 0;
    await owning('sh', '-c', '/opt/Gangway/gangway-app --no-sandbox --port 0 >/dev/null 2>&1 &');
    const owner = await attach(machine);
    await owner.until(({ update }) => update.available === '9.0.0');
    expect(feed.requests.map(({ name }) => name)).not.toContain('newer.deb');
    expect(feed.requests[0].headers['x-user-staging-id']).toBeFalsy();
    await expect(owning('gangway', 'update')).rejects.toThrow('checksum mismatch');
    expect(await version()).not.toBe('9.0.0');

    writeFileSync(index, listed);
    const { serverId } = await owner.call('host.info');
    expect(await owning('gangway', 'update')).toContain('restarting as 9.0.0');
    expect(await version()).toBe('9.0.0');
    const running = () => owning('gangway', 'status', '--json').then(JSON.parse, () => ({ serverId }));
    await expect.poll(async () => (await running()).serverId).not.toBe(serverId);
  } finally {
    await close();
  }
});
