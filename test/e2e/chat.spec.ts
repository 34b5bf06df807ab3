import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EVERYTHING } from '../support/everything';
import { commitAll } from '../support/folders';
import { BROKEN_PROJECT, heldStep, repairSteps, startModel } from '../support/model';
import { expect, expectAccessible, test } from './support/test';

const KEY = 'sk-Test-0123456789abcdef';
const SKILL = { '.claude/skills/mend/SKILL.md': '---\ndescription: Mend a test\n---\nMend $ARGUMENTS, carefully.' };
const plan = (status) => ({
  tool: 'todo',
  input: {
    todos: [
      { content: 'Find why the test fails', status: 'completed' },
      { content: 'Fix it', status },
    ],
  },
});

let model;
test.beforeEach(async () => (model = await startModel()));
test.afterEach(() => model.close());

async function say(page, text) {
  await page.getByRole('textbox', { name: 'Message Gangway' }).fill(text);
  await page.keyboard.press('Enter');
}

test('the built-in agent fixes a failing test from Chat, and goes on after a restart', async ({ launch }) => {
  const files = { ...BROKEN_PROJECT, ...SKILL };
  const { page, owner, openPane, workspace, close } = await launch({ files, flags: ['--allow-shell'] });
  commitAll(workspace);
  await owner.call('settings.update', { baseUrls: { anthropic: model.baseUrl('anthropic') } });
  const messages = page.getByRole('log');
  const sum = () => readFileSync(join(workspace, 'sum.js'), 'utf8');

  await test.step('with no model, Chat leads to Settings', async () => {
    await openPane('Chat');
    await page.getByRole('button', { name: 'New conversation' }).click();
    await page.getByRole('button', { name: 'Open Settings' }).click();
    await page.getByLabel('API key').fill(KEY);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('combobox', { name: 'Default model' })).toHaveValue(/^anthropic\//);
    const form = page.getByRole('form', { name: 'Add an MCP server' });
    await form.getByLabel('Name').fill('everything');
    await form.getByLabel('Command or address').fill(`"${EVERYTHING.command}" "${EVERYTHING.args[0]}"`);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('region', { name: 'MCP servers' })).toContainText(/\d+ tools/);
    await expectAccessible(page);
    expect(await page.content()).not.toContain(KEY);
  });

  await test.step('a turn shows its plan, cards and diff, and can be undone', async () => {
    const repair = repairSteps();
    model.steps.push(plan('in_progress'), ...repair.slice(0, -1), plan('completed'), repair.at(-1));
    await openPane('Chat');
    await page.getByRole('textbox', { name: 'Message Gangway' }).fill('/me');
    await page.getByRole('button', { name: '/mend' }).click();
    await page.keyboard.type('the failing test\n');
    await expect(messages.locator('strong', { hasText: 'passes' })).toBeVisible();
    expect(model.requests[0].text).toContain('Mend the failing test, carefully.');
    expect(sum()).toContain('a + b');
    await expect(messages).toContainText('+exports.sum = (a, b) => a + b;');
    await expect(messages.getByRole('list', { name: 'Plan' }).getByLabel('Done')).toHaveCount(2);
    await expect(messages).toContainText(/7K in · 350 out · \$0\.\d+/);
    await expectAccessible(page);

    await messages.getByRole('button', { name: 'Undo this turn' }).click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Undo' }).click();
    await expect.poll(sum).toBe(BROKEN_PROJECT['sum.js']);
  });

  await test.step('an approval is answered in place, a message joins the turn, and Stop ends it', async () => {
    const held = heldStep();
    model.steps.push({ tool: 'everything_get-sum', input: { a: 2, b: 40 } }, held);
    await page.getByRole('combobox', { name: 'Mode' }).last().selectOption('read-only');
    await say(page, 'Add with the tool');
    const approval = messages.getByRole('article');
    await expect(approval).toContainText('everything/get-sum');
    await expect(page.getByRole('region', { name: 'Waiting approvals' })).toBeHidden();
    await say(page, 'And say it in French');
    await expect(messages).toContainText('Not picked up yet');
    await expect(approval.getByRole('button', { name: 'Allow once' })).toBeEnabled();
    await expectAccessible(page);
    await approval.getByRole('button', { name: 'Allow once' }).click();
    expect((await held.reached).text).toMatch(/Mode: Read only.*is 42.*in French/);
    await page.getByRole('button', { name: 'Stop', exact: true }).click();
    await expect(messages).toContainText('Stopped');
  });

  await close();
  const again = await launch();
  model.steps.push({ status: 401, body: { error: { message: 'Bad key' } } }, { text: 'Quarante-deux.' });
  await again.openPane('Chat');
  await say(again.page, 'Go on');
  await expect(again.page.getByRole('log')).toContainText('Replace the key under Settings');
  await say(again.page, 'Again');
  await expect(again.page.getByRole('log')).toContainText('Quarante-deux.');
  expect(model.requests.at(-1).text).toMatch(/carefully.*is 42.*Go on.*Again/);
});
