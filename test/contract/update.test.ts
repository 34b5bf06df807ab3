import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { feedAddress, listInFeed, makePackage } from '../../build/installer/feed.js';
import { isNewer } from '../../shared/model/update';
import { commandLine, launch, ROOT } from '../support/cli';
import { serveFeed } from '../support/feed';
import { writeFiles } from '../support/folders';
import { tempFolder } from '../support/host';

const { name, version, type, bin, files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** Gangway installed by npm from a feed on loopback. Its dependencies lie above it, so no registry is asked. */
async function installed() {
  const [folder, root] = [tempFolder(), tempFolder()];
  const feed = await serveFeed(folder);
  onTestFinished(feed.close);
  const publish = (published, changes) => {
    const manifest = { name, type, bin, files, version: published, updateFeed: feed.url, ...changes };
    const tarball = makePackage(folder, manifest);
    listInFeed(join(folder, 'latest-package.yml'), published, tarball);
    return tarball;
  };
  const prefix = join(root, 'a prefix');
  await launch(['ln', '-s', join(ROOT, 'node_modules'), root]).ended;
  const npm = launch(['npm', 'install', '--global', '--offline', '--prefix', prefix, publish(version)]);
  expect(await npm.ended).toMatchObject({ code: 0 });

  const cli = commandLine({ command: [join(prefix, 'bin/gangway')], env: { npm_config_offline: 'true' } });
  const home = join(prefix, 'lib/node_modules/gangway');
  const manifest = () => JSON.parse(readFileSync(join(home, 'package.json'), 'utf8'));
  return { cli, feed, folder, home, publish, manifest };
}

describe.skipIf(process.platform === 'win32')('the npm package', () => {
  it('updates only when asked, and only to what matches the feed’s checksum', async () => {
    const { cli, folder, home, publish, manifest } = await installed();
    expect((await cli.run('update')).stdout).toBe(`Gangway ${version} is up to date.\n`);
    writeFileSync(join(home, 'stray'), '');
    await cli.run('update', '--force');
    expect(existsSync(join(home, 'stray'))).toBe(false);

    appendFileSync(publish('9.0.0'), 'changed');
    expect((await cli.run('update', '--check-only')).stdout).toBe(`Update available: ${version} → 9.0.0\n`);
    expect(await cli.run('update')).toMatchObject({ code: 1, stderr: expect.stringContaining('checksum') });
    publish('9.0.0');
    await cli.start();
    expect((await cli.run('update')).stderr).toContain('gangway stop');
    expect(manifest().version).toBe(version);

    await cli.run('stop');
    expect((await cli.run('update')).stdout).toContain('Gangway 9.0.0 is installed.');
    expect(manifest().version).toBe('9.0.0');
    writeFileSync(join(folder, 'latest-package.yml'), '<html>Sign in to this network</html>');
    expect((await cli.run('update')).stderr).toContain('does not describe a release');
  });

  it('offers the update in the terminal interface, and runs none of its scripts', async () => {
    const { cli, folder, manifest, feed } = await installed();
    const ran = join(folder, 'ran');
    const scripts = { preinstall: `touch ${ran}`, postinstall: `touch ${ran}` };
    const source = writeFiles(tempFolder(), { 'package.json': JSON.stringify({ name, version: '9.0.0', scripts }) });
    await launch(['npm', 'pack', '--pack-destination', folder], { cwd: source }).ended;
    listInFeed(join(folder, 'latest-package.yml'), '9.0.0', join(folder, 'gangway-9.0.0.tgz'));

    await cli.start(['--quiet']);
    await cli.run('stop');
    expect(feed.requests).toEqual([]);
    const flags = ['--port', '0', '--cwd', cli.workspace];
    const first = await cli.inTerminal(flags);
    await first.see(`Update available: ${version} → 9.0.0`);
    first.type('xuq');
    expect(await first.ended).toBe(0);
    expect(manifest().version).toBe(version);

    const second = await cli.inTerminal(flags);
    await second.see('Update available');
    second.type('u');
    await second.see('Gangway 9.0.0 is installed.');
    expect([await second.ended, manifest().version, existsSync(ran)]).toEqual([0, '9.0.0', false]);
  });
});

it('a build without a feed has nowhere to ask', async () => {
  expect(await commandLine().run('update')).toMatchObject({ code: 0, stdout: expect.stringContaining('without an') });
  expect(feedAddress('')).toBeUndefined();
  expect(() => feedAddress('http://updates.example/')).toThrow('https');
});

it('orders versions', () => {
  const versions = ['0.9.0', '0.10.0', '1.0.0-beta.2', '1.0.0-beta.10', '1.0.0', '1.0.1'];
  for (const [i, a] of versions.entries()) for (const [j, b] of versions.entries()) expect(isNewer(a, b)).toBe(i > j);
});
