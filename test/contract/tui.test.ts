import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { editLine } from '../../main/cli/tui/editor';
import { pair } from '../support/agent';
import { commandLine, launchInTerminal, ROOT } from '../support/cli';
import { startHost } from '../support/host';

const [ENTER, CLEAR_LINE, DOWN] = ['\r', '\u0015', '\u001B[B'];
const paste = (text) => `\u001B[200~${text}\u001B[201~`;

/** The interface attached to a host in this process, with one agent paired. */
async function attach(options = {}) {
  const started = await startHost({ attends: false, ...options });
  const cli = commandLine({ dataFolder: started.dataFolder });
  const tui = await cli.inTerminal([]);
  await tui.see(started.owner.state.pairing.code);
  return { ...started, cli, tui, agent: await started.pair('scout') };
}

test('first run takes the choices, serves an agent, and is not asked again', async () => {
  const cli = commandLine({ files: { 'notes.txt': 'hello' } });
  const tui = await cli.inTerminal([]);
  await tui.see('Welcome to Gangway');
  tui.type(`${ENTER}${CLEAR_LINE}99999${ENTER}`);
  await tui.see('A port is a whole number');
  tui.type(`${CLEAR_LINE}0${ENTER}8\t\t\t${ENTER}`);
  await tui.see('[ ] Allow fs.write');
  tui.type(`\t\t\t${ENTER}/missing${ENTER}s`);
  await tui.see('does not exist');
  tui.type(`${ENTER}${CLEAR_LINE}${paste(`'${cli.workspace}' `)}${ENTER}s`);
  const [, code, url] = await tui.see(/Pairing code +(\d{8})[^]*(ws:\S+)/);

  const agent = await pair(url, { code });
  expect(await agent.call('fs.read', { path: 'notes.txt' })).toMatchObject({ content: 'hello' });
  await expect(agent.call('fs.write', { path: 'x', content: '' })).rejects.toMatchObject({ code: -32001 });
  tui.type('q');
  expect(await tui.ended).toBe(0);
  expect(await agent.closed).toBe(1001);

  const again = await cli.inTerminal(['tui']);
  await again.see(/Pairing code +\d{8}[^]*Sandbox +O/);
  expect(new Set(again.raw().match(/\b(On|Off)\. /g)).size).toBe(1);
});

test('the tabs show the host, and the keys control it', async () => {
  const { tui, agent, owner } = await attach({ files: { 'a.txt': 'a' } });
  await agent.call('agent.progress', { status: 'Reading', percent: 40 });
  await tui.see(/scout +Connected[^]*40% Reading/);
  await agent.call('fs.read', { path: 'a.txt' });
  tui.type('3');
  await tui.see(/allowed +scout +Read a\.txt/);
  tui.type('4');
  await tui.see('agent.whoami');
  tui.type('\u001B[F');
  await tui.see('rpc.discover');
  tui.type('6');
  await tui.see('Connecting an agent');
  tui.type(`5${DOWN}${DOWN}${ENTER}`);
  await owner.until(({ settings }) => !settings.allowShell);

  const old = owner.state.pairing.code;
  tui.type('1r');
  await tui.see(await owner.until(({ pairing }) => pairing.code !== old && pairing.code));
  tui.type('p');
  await tui.see('Paused');
  tui.type('s');
  expect(await agent.closed).toBe(1001);
  await tui.see('○ Stopped');
  tui.type('q');
  await tui.see('Gangway is still running');
  expect(await owner.call('host.status')).toMatchObject({ paused: true });
});

test('a question is answered in place, and typed or pasted letters are not shortcuts', async () => {
  const { tui, agent } = await attach();
  const asked = agent.call('agent.ask', { prompt: 'Which one?' });
  await tui.see('scout asks: Which one?');
  tui.type('2');
  await tui.see('Answer “Which one?”');
  tui.type(`qrs 测试 ${paste('one\rtwo')}${ENTER}`);
  expect(await asked).toMatchObject({ answered: true, response: 'qrs 测试 one\ntwo' });

  await tui.see('you said');
  tui.type(`${paste('q')}${ENTER}carry on${ENTER}`);
  expect((await agent.call('agent.inbox', { waitMs: 30_000 })).messages).toMatchObject([{ text: 'carry on' }]);
});

test('an approval must be opened and read before a key can answer it', async () => {
  const { tui, agent, workspace } = await attach({ mode: 'read-only' });
  const denied = agent.call('fs.write', { path: 'no.txt', content: 'first\n' }).catch((error) => error);
  await tui.see('v view');
  tui.type('yvy');
  await tui.see(/\+first[^]*y allow once/);
  tui.type(`nnot there${ENTER}`);
  expect(await denied).toMatchObject({ code: -32003, message: expect.stringContaining('not there') });
  expect(existsSync(join(workspace, 'no.txt'))).toBe(false);

  const allowed = agent.call('fs.write', { path: 'yes.txt', content: 'second\n' });
  await tui.see(/yes\.txt.*v view/);
  tui.type('v');
  await tui.see(/\+second[^]*y allow once/);
  tui.type('y');
  await allowed;
  expect(readFileSync(join(workspace, 'yes.txt'), 'utf8')).toBe('second\n');
});

test("an agent's text cannot drive the terminal, and any size of window is survived", async () => {
  const { tui, url, owner, host } = await attach();
  const trick = '\u001B]0;owned\u0007\u009B2J\u202E';
  const agent = await pair(url, { code: owner.state.pairing.code, agentId: `x${trick}` });
  await agent.call('agent.progress', { status: `${trick}busy` });
  await agent.call('agent.message', { text: `${trick}said` });
  await tui.see('busy');
  tui.type('2');
  await tui.see('‹U+001B›]0;owned‹U+0007›‹U+009B›2J‹U+202E›said');
  tui.type('3');
  await tui.see('allowed');
  for (const part of ['\u001B]0;', '\u009B', '\u202E']) expect(tui.raw()).not.toContain(part);

  tui.resize(8, 3);
  tui.type('1');
  tui.resize(50, 14);
  await tui.see(/1 Status +2 +3 +4/);
  tui.resize(120, 40);
  await tui.see(/6 Help {30,}● Listening/);
  expect(tui.text().match(/Listening/g)).toHaveLength(1);
  await host.close();
  expect(await tui.ended).toBe(0);
});

test.each(['\u0003', 'SIGTERM'])('the terminal is given back as it was after %j', async (ending) => {
  const { dataFolder } = await startHost();
  const { env, root } = commandLine({ dataFolder });
  const script = `echo before; stty -g; sh -c 'echo $$ >pid; exec "$@"' - "$@"; stty -g`;
  const command = ['bash', '-c', script, '-', process.execPath, join(ROOT, 'dist/main/cli.js')];
  const tui = await launchInTerminal(command, { env, cwd: root });
  await tui.see('Pairing code');
  if (ending === 'SIGTERM') process.kill(Number(readFileSync(join(root, 'pid'), 'utf8')), ending);
  else tui.type(ending);
  await tui.ended;
  expect(tui.text()).toMatch(/^before\n(.+)\nGangway is still running.*\n\1\n/);
  expect(tui.terminal.modes.bracketedPasteMode).toBe(false);
  expect(tui.raw().lastIndexOf('\u001B[?25h')).toBeGreaterThan(tui.raw().lastIndexOf('\u001B[?25l'));
});

test('it needs a terminal, and does not pass over flags that a running host lacks', async () => {
  const cli = commandLine({ dataFolder: (await startHost()).dataFolder });
  expect(await cli.run()).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a terminal') });
  const tui = await cli.inTerminal(['--no-shell']);
  expect(await tui.ended).toBe(1);
  expect(tui.text()).toContain('already running');
});

test('editing a line never splits a character', async () => {
  const key = fc.oneof(
    fc.constantFrom('left', 'right', 'home', 'end', 'backspace', 'delete').map((name) => ({ name })),
    fc.constantFrom('a', '😀', '测', ' ', '\u0007').map((sequence) => ({ sequence })),
  );
  await fc.assert(
    fc.property(fc.array(key, { maxLength: 40, size: 'max' }), (keys) => {
      const { before, after } = keys.reduce(editLine, { before: '', after: '' });
      expect(`${before}|${after}`).toMatch(/^[a😀测 ]*\|[a😀测 ]*$/u);
    }),
  );
});
