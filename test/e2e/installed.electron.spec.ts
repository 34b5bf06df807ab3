import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { makeTempFolder, writeFiles } from '../support/folders';
import { trayIcon, windowsOnScreen } from './support/desktop';
import { attach, startProgram } from './support/launch';
import { ROOT, ROOT_SWITCHES } from './support/machine';
import { doRealWork } from './support/real-work';
import { scratchSystem } from './support/scratch-system';
import { expect, openPane, test } from './support/test';

let release;
test.beforeAll(() => {
  release = makeTempFolder('release');
  // Compressing would take longer than all the rest.
  const env = { ...process.env, DPKG_DEB_COMPRESSOR_TYPE: 'none' };
  execFileSync(process.execPath, [join(ROOT, 'build/dist.js'), '--out', release, 'dir', 'deb'], { env });
});
test.afterAll(() => rmSync(release, { recursive: true }));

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

    await owner.call('host.quit');
    expect(await app.exited).toBe(0);
    ({ app, page } = await openPackaged(machine));
    await openPane(page, 'Log');
    await expect(page.getByRole('grid', { name: 'Calls' })).toContainText('Edit src/cart.js');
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
