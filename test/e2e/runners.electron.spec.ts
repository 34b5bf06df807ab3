import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isolatedClaude, isolatedCodex, isolatedGemini } from '../support/clis/isolate';
import { isInstalled } from '../support/clis/pinned.js';
import { scriptedModel } from '../support/clis/scripted-model';
import { cleanUpThrough } from '../support/ending';
import { expect, expectAccessible, test } from './support/test';

const cleanUps = [];
test.beforeEach(() => cleanUpThrough((step) => cleanUps.unshift(step)));
test.afterEach(() => cleanUps.splice(0).forEach((step) => step()));

const AGENTS = [
  ['Claude Code', isolatedClaude, { tool: 'Write', input: { file_path: 'claude.txt', content: 'by Claude Code\n' } }],
  ['Codex', isolatedCodex, { tool: 'write', input: { filePath: 'codex.txt', content: 'by Codex\n' } }],
  ['Gemini', isolatedGemini, { tool: 'write_file', input: { file_path: 'gemini.txt', content: 'by Gemini\n' } }],
];

test('Claude Code, Codex and an ACP agent show their cards and approvals in Chat', async ({ launch, machine }) => {
  const installed = process.platform === 'linux' && ['claude', 'codex', 'gemini'].every(isInstalled);
  test.skip(!installed, 'It needs Linux, bubblewrap and "node build/install-test-clis.js".');
  const [claude, codex, gemini] = await Promise.all(
    AGENTS.map(async ([name, isolated, write]) =>
      isolated(await scriptedModel([write, { text: `${name} is **done**.` }]), { folders: [machine.root] }),
    ),
  );
  Object.assign(machine.env, { CLAUDE_EXECUTABLE: claude.path, CODEX_EXECUTABLE: codex.path });
  const { page, openPane, workspace } = await launch({ flags: ['--mode', 'read-only'] });
  await openPane('Settings');
  await page.getByLabel('Command of an ACP agent').fill(`${gemini.path} --acp`);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('list', { name: 'ACP agents' })).toContainText('gemini: ');
  await openPane('Chat');

  const messages = page.getByRole('log');
  for (const [name, , { input }] of AGENTS) {
    const file = input.file_path ?? input.filePath;
    await page.getByRole('button', { name: 'New conversation' }).first().click();
    await page.getByRole('combobox', { name: 'Agent' }).selectOption({ label: name });
    await page.getByRole('textbox', { name: `Message ${name}` }).fill('Sign your name');
    await page.keyboard.press('Enter');
    const approval = messages.getByRole('article');
    await expect(approval).toContainText(`+by ${name}`);
    await expect(messages.getByRole('button', { name: new RegExp(`Running.*${file}`) })).toBeVisible();
    await approval.getByRole('button', { name: 'Allow once' }).click();
    await expect(messages).toContainText(`${name} is done.`);
    await expect(messages.getByRole('button', { name: new RegExp(`Done.*${file}`) })).toBeVisible();
    expect(readFileSync(join(workspace, file), 'utf8')).toBe(`by ${name}\n`);
  }
  await expectAccessible(page);
});
