// The only tests that need the npm registry, for the package's own dependencies.
import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { commitAll, git } from '../support/folders';
import { launchHeadless } from './support/launch';
import { ROOT } from './support/machine';
import { doRealWork } from './support/real-work';
import { expect, openPane, test } from './support/test';

test.skip(process.platform === 'win32', 'npm is started here without a shell.');
test.setTimeout(600_000);

// What `npm test` sets would point npm back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_(local_)?prefix|package)/.test(name)),
);
const npm = async (cwd, ...args) =>
  (await promisify(execFile)('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env })).stdout;

const SOURCES = {
  async 'npm pack'({ root }) {
    // It is built already, and other tests are reading that build.
    const printed = await npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', root);
    return join(root, printed.trim().split('\n').at(-1));
  },
  async 'a git URL'({ root }) {
    const repository = join(root, 'repository');
    for (const path of git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0'))
      if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(repository, path));
    commitAll(repository);
    return `git+file://${repository}`;
  },
};

for (const [title, source] of Object.entries(SOURCES)) {
  test(`installed from ${title}, it does real work without Electron`, async ({ machine }) => {
    const { root, workspace } = machine;
    const prefix = join(root, 'prefix');
    const asInTheDocs = ['--global', '--allow-scripts=node-pty', '--allow-git=all', '--install-links'];
    await npm(root, 'install', ...asInTheDocs, '--prefix', prefix, await source(machine));
    expect(existsSync(join(prefix, 'lib/node_modules/gangway/node_modules/electron'))).toBe(false);

    const flags = ['--port', '0', '--cwd', workspace];
    const { page, owner, close } = await launchHeadless(machine, flags, [join(prefix, 'bin/gangway')]);
    try {
      const code = await page.getByTestId('pairing-code').textContent();
      await doRealWork({ url: owner.state.server.urls[0], code, workspace });
      await openPane(page, 'Log');
      await expect(page.getByRole('grid', { name: 'Calls' })).toContainText('Edit src/cart.js');
    } finally {
      await close();
    }
  });
}
