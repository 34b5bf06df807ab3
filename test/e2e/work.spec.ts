import { pair } from '../support/agent';
import { commitAll, git } from '../support/folders';
import { shownNotifications } from './support/desktop';
import { FIX, PROJECT } from './support/project';
import { expect, expectAccessible, test } from './support/test';

test('an agent pairs, fixes a bug with the owner looking on, and commits', async ({ launch }) => {
  const { page, url, workspace, root, openPane, close } = await launch({ files: PROJECT, cwd: null });
  commitAll(workspace);

  await test.step('first run', async () => {
    await page.getByLabel('Workspace folder').fill(`${workspace}-missing`);
    await page.getByRole('button', { name: 'Continue' }).click();
    await expect(page.getByText('does not exist')).toBeVisible();
    await expectAccessible(page);
    await page.getByLabel('Workspace folder').fill(workspace);
    await page.getByRole('button', { name: 'Continue' }).click();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Home');
  });

  const agent = await pair(url, { code: await page.getByTestId('pairing-code').textContent(), agentId: 'fixer' });

  await test.step('search and edit', async () => {
    await agent.call('agent.progress', { status: 'Looking for the bug', percent: 25 });
    await expect(page.getByRole('progressbar', { name: 'Progress of fixer' })).toHaveAttribute('value', '25');
    const { matches } = await agent.call('search.grep', { pattern: 'item\\.price' });
    expect(matches).toMatchObject([{ path: 'src/cart.js', line: 2 }]);
    await agent.call('fs.edit', FIX);
  });

  await test.step('run the tests, once the owner approves', async () => {
    // Leaving the sandbox needs a yes on every machine, whether it has a sandbox or not.
    const running = agent.call('shell.exec', { command: 'node --test', sandbox: false });
    const approval = page.getByRole('article', { name: 'Approval for fixer' });
    await expect(approval).toContainText('node --test');
    await expect(approval.getByRole('button', { name: 'Allow once' })).toBeEnabled();
    await expectAccessible(page);
    await approval.getByRole('button', { name: 'Allow once' }).click();
    expect(await running).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('pass 1') });
  });

  await test.step('ask, and commit with the answer', async () => {
    const asking = agent.call('agent.ask', { prompt: 'What shall the **commit** say?' });
    await openPane('Chat');
    await page.getByLabel('Your answer').fill('Count each unit');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Answer', exact: true }).click();
    const { response } = await asking;
    await agent.call('git.add', { paths: ['src/cart.js'] });
    await agent.call('git.commit', { message: response });
    expect(git(workspace, 'log', '-1', '--format=%s', '--name-only')).toBe('Count each unit\n\nsrc/cart.js\n');
  });

  await test.step('notify', async () => {
    // Markup stays text, and the folder's name tells this run's notification from any other.
    const body = `<b>Fixed</b> & committed in ${root}`;
    expect(await agent.call('agent.notify', { title: 'Done', body })).toMatchObject({ shown: true });
    const escaped = `&lt;b&gt;Fixed&lt;/b&gt; &amp; committed in ${root}`;
    expect(await shownNotifications()).toContainEqual({ title: 'fixer: Done', body: expect.stringContaining(escaped) });
  });

  await test.step('the other panes', async () => {
    await page.emulateMedia({ colorScheme: 'dark' });
    for (const pane of ['Terminal', 'Permissions', 'Settings', 'Log']) {
      await openPane(pane);
      await expectAccessible(page);
    }
  });

  await test.step('after a restart, the log lists every step and the chat is whole', async () => {
    await close();
    const again = await launch({ cwd: null });
    await again.openPane('Log');
    await expect(again.page.getByRole('grid', { name: 'Calls' }).getByRole('row')).toContainText([
      /Notify: Done/,
      /Count each unit/,
      /src\/cart\.js/,
      /What shall the/,
      /node --test.*Approved/,
      /Edit src\/cart\.js/,
      /item\\\.price/,
      /Looking for the bug/,
    ]);
    await again.openPane('Chat');
    await expect(again.page.getByText('You answered: Count each unit')).toBeVisible();
  });
});
