import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { commandLine } from '../support/cli';
import { describeWith } from '../support/clis/describe';
import { isolatedClaude } from '../support/clis/isolate';
import { scriptedModel } from '../support/clis/scripted-model';
import { startHost } from '../support/host';

async function sharing(args, env) {
  const { owner, dataFolder } = await startHost();
  const user = commandLine({ dataFolder, env });
  const here = await user.inTerminal(args);
  const { id } = await owner.until(({ terminals }) => Object.values(terminals)[0]);
  const own = (verb, params) => owner.call(`terminals.${verb}`, { id, ...params });
  const seeInWindow = (text) => vi.waitFor(async () => expect((await own('read')).strokes[1]).toMatch(text), 50_000);
  return { owner, here, id, own, seeInWindow, user };
}

it('shows a program in both places, lets the window take over and hand back, and gives its exit code', async () => {
  const script = 'while read line; do echo "got $line at $(stty size)"; done; exit 7';
  const { owner, here, id, own, seeInWindow } = await sharing(['share', '--', 'sh', '-c', script]);
  expect(owner.state.terminals[id]).toMatchObject({ attached: true, access: 'sealed', cols: 100 });
  await vi.waitFor(() => expect(here.raw()).toContain('\x1b[J'), 50_000);
  here.type('one\r');
  await here.see('got one at 30 100');
  await seeInWindow('got one');

  await own('hold', { held: true });
  await own('resize', { cols: 40, rows: 20, force: true });
  await vi.waitFor(() => expect(here.raw()).toContain('Taken over'), 50_000);
  here.type('ignored');
  await own('write', { data: 'two\r' });
  await here.see('got two at 20 40');

  here.type('\x1d');
  await owner.until(({ terminals }) => terminals[id].keyboard !== 'held' && terminals[id].cols === 100);
  here.type('three\r\x04');
  expect(await here.ended).toBe(7);
  expect(here.text()).toContain('got three at 30 100');
  expect(here.text()).not.toContain('ignored');
  await owner.until(({ terminals }) => !terminals[id]);
});

it('works with no host running, and says what is wrong with its input', async () => {
  const user = commandLine({ env: { CLAUDE_EXECUTABLE: '/no/such/claude' } });
  const here = await user.inTerminal(['share', '--', 'echo', 'a  b', '$HOME']);
  expect(await here.ended).toBe(0);
  expect(here.text()).toContain('a  b $HOME');
  expect((await user.run('share')).stderr).toContain('needs a terminal');
  expect((await user.run('claude')).stderr).toContain('no program at /no/such/claude');
  await (await user.inTerminal(['share', '--cwd', 'missing'])).see('does not exist');
});

describeWith(['claude'], 'gangway claude', () => {
  it('runs the real interface, and takes a prompt from the window', async () => {
    const model = await scriptedModel([]);
    const claude = await isolatedClaude(model, { env: { TERM: 'xterm-256color' } });
    const settings = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ['dummy'] },
      projects: { [claude.home]: { hasTrustDialogAccepted: true } },
    };
    writeFileSync(join(claude.home, '.claude.json'), JSON.stringify(settings));
    const { here, own, seeInWindow, user } = await sharing(['claude', '--cwd', claude.home, '--model', 'haiku'], {
      CLAUDE_EXECUTABLE: claude.path,
    });
    await here.see(/haiku/i);
    await own('write', { data: 'Ahoy from the window' });
    await here.see('Ahoy from the window');
    await own('write', { data: '\r' });
    await vi.waitFor(() => expect(JSON.stringify(model.requests)).toContain('Ahoy from the window'), 50_000);
    await seeInWindow('Ahoy');
    await own('close');
    expect(await here.ended).toBe(129);
    expect((await user.run('claude', '--cwd', claude.home, '--no-share', '--', '--version')).stdout).toContain(
      'Claude Code',
    );
  });
});
