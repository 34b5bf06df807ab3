import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandLine, launch, ROOT } from '../support/cli';
import { scripted } from '../support/conversation';
import { writeFiles } from '../support/folders';
import { startHost } from '../support/host';
import { heldStep } from '../support/model';

const KEY = 'sk-Test-0123456789abcdef';
const CLI = [process.execPath, join(ROOT, 'dist/main/cli.js')];
const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const lastAsked = ({ body }) => body.messages.at(-1).content;

/** `gangway run` on a scripted local model. */
async function setUp(steps, options) {
  const model = await scripted(steps);
  const cli = commandLine(options);
  const run = ['run', '--model', 'local/scripted', '--base-url', model.baseUrl()];
  const begin = (...args) => launch([...CLI, ...args], { cwd: cli.workspace, env: cli.env });
  return {
    ...cli,
    model,
    begin: (...args) => begin(...run, ...args),
    ask: (...args) => cli.run(...run, ...args),
    askInTerminal: (...args) => cli.inTerminal([...run, ...args]),
    piped(input, ...args) {
      const running = begin(...(args[0] === 'auth' ? [] : run), ...args);
      running.child.stdin.on('error', () => {}).end(input);
      return running.ended;
    },
  };
}

describe('gangway run', () => {
  test('--json gives an envelope for each outcome, and resumes only in its own folder', async () => {
    const look = { text: 'Looking.', tool: 'list' };
    const { ask, run, model, root } = await setUp([
      look,
      { text: 'Two.' },
      { status: 400, body: { error: { message: 'No.' } } },
    ]);
    const capped = await ask('--json', '-i', '1', '-p', 'One');
    const { session_id } = JSON.parse(capped.stdout);
    expect([capped.code, JSON.parse(capped.stdout)]).toEqual([
      2,
      { session_id, result: 'Looking.', outcome: 'max_iterations', error: null },
    ]);

    // The model and its address are the conversation's by now.
    const resumed = await run('run', '--json', '--resume', session_id, 'Again');
    expect([resumed.code, JSON.parse(resumed.stdout)]).toEqual([
      0,
      { session_id, result: 'Two.', outcome: 'natural', error: null },
    ]);
    expect(model.requests[1].text).toMatch(/One.*Looking.*Again/);

    const elsewhere = writeFiles(join(root, 'elsewhere'), {});
    for (const [args, error] of [
      [['--continue'], /answered 400: No/],
      [['--resume', 'ses_none'], /no conversation "ses_none"/],
      [['--resume', session_id, '--cwd', elsewhere], /belongs to .*project/],
    ]) {
      const { code, stdout } = await run('run', '--json', ...args, 'More');
      expect([code, JSON.parse(stdout)]).toMatchObject([1, { outcome: 'error', error: expect.stringMatching(error) }]);
    }
    expect(model.requests).toHaveLength(3);
  });

  test('writes opencode and claude events, and forks unless told not to', async () => {
    const steps = [
      { tool: 'read', input: { filePath: 'a.txt' } },
      { text: 'One.' },
      { text: 'Fork.' },
      { tool: 'nope' },
      { text: 'Same.' },
    ];
    const { ask, model } = await setUp(steps, { files: { 'a.txt': 'alpha\n' } });
    const events = jsonLines((await ask('--json-standard', 'opencode', '--compact-json', 'Read')).stdout);
    const { sessionID } = events[0];
    expect(events.map(({ type, part }) => part.state?.status ?? type).join(' ')).toBe(
      'step_start pending running completed step_finish step_start text step_finish',
    );
    const id = (prefix) => expect.stringMatching(`^${prefix}_\\w{26}$`);
    for (const { part } of events)
      expect(part).toMatchObject({ id: id('prt'), sessionID: id('ses'), messageID: id('msg') });
    expect(events[3].part).toMatchObject({ tool: 'read', state: { output: 'alpha\n', title: 'a.txt' } });
    expect(events[4].part).toMatchObject({ reason: 'tool-calls', tokens: { input: 1000, cache: { read: 0 } } });

    const forked = jsonLines((await ask('--json-standard', 'claude', '--continue', 'Branch')).stdout);
    expect(forked[0].session_id).not.toBe(sessionID);
    expect(model.requests[2].text).toContain('alpha');
    const same = jsonLines((await ask('--json-standard', 'claude', '-r', sessionID, '--no-fork', 'On')).stdout);
    expect(same).toMatchObject([
      { type: 'init', session_id: sessionID, model: 'local/scripted' },
      { type: 'tool_use', name: 'nope' },
      { type: 'tool_result', status: 'error' },
      { type: 'message', content: [{ type: 'text', text: 'Same.' }] },
      { type: 'result', status: 'success' },
    ]);
    expect(model.requests[3].text).not.toContain('Branch');
  });

  test('takes JSON lines with tools, and system messages from files as they are saved', async () => {
    const files = { 'a.txt': 'alpha\n', 'system.txt': Buffer.from('\uFEFFBe brief.\r\nBe kind.', 'utf16le') };
    const { piped, model } = await setUp([{ text: 'One.' }, { text: 'Two.' }], { files });
    const input =
      '\uFEFF{"message":"first","tools":[{"name":"read","params":{"filePath":"a.txt"}}]}\r\n{"message":"second"}';
    const flags = ['--no-interactive', '--system-message-file', 'system.txt', '--append-system-message', 'Or else.'];
    expect(await piped(input, ...flags)).toMatchObject({ code: 0, stdout: 'One.\nTwo.\n' });
    expect(model.requests[0].body.messages[0].content).toBe('Be brief.\nBe kind.\n\nOr else.');
    expect(model.requests.map(lastAsked)).toEqual([expect.stringContaining('alpha'), 'second']);
  });

  test('Full access ends after its turns, and what then needs a yes is refused', async () => {
    const write = (content) => [{ tool: 'write', input: { filePath: '.envrc', content } }, { text: 'Tried.' }];
    const { piped, model, workspace } = await setUp([...write('one'), ...write('two')]);
    await piped('one\ntwo\n', '--no-auto-merge-queued-messages', '--full-access', '--full-access-turns', '1');
    expect(readFileSync(join(workspace, '.envrc'), 'utf8')).toBe('one');
    expect(lastAsked(model.requests[3])).toContain('unattended run cannot ask');
  });

  test("an unattended run does what the owner's rules cover, and no more", async () => {
    const calls = ['touch one', 'touch two && mkdir three'].map((command) => ['bash', { command }]);
    const { ask, run, workspace } = await setUp([{ calls }, { text: 'Done.' }]);
    await run('rules', 'add', 'Bash(touch:*)');
    expect((await ask('--mode', 'read-only', 'Go')).stderr).toContain('unattended run cannot ask');
    expect(readdirSync(workspace)).toEqual(['one']);
  });

  test('says so when its host is killed under it, and the conversation resumes', async () => {
    const held = heldStep();
    const { start, begin, ask, model } = await setUp([held, { text: 'Back.' }]);
    const host = await start();
    const running = begin('--json', 'First');
    await held.reached;
    host.child.kill('SIGKILL');
    const { session_id, error } = JSON.parse((await running.ended).stdout);
    expect(error).toContain('ended in the middle of this turn');
    expect((await ask('--resume', session_id, 'Second')).stdout).toBe('Back.\n');
    expect(model.requests[1].text).toMatch(/First.*Second/);
  });

  test('asks at the terminal, and shows what the model says as text', async () => {
    const steps = [{ tool: 'write', input: { filePath: 'a.txt', content: 'a' } }, { text: 'Done \x1b]0;title\x07' }];
    const { askInTerminal, workspace } = await setUp(steps);
    const terminal = await askInTerminal('--mode', 'read-only');
    await terminal.see('Type a message');
    terminal.type('Write it\r');
    await terminal.see('Allow?');
    terminal.type('y\r');
    await terminal.see('--resume');
    terminal.type('\x04');
    expect(await terminal.ended).toBe(0);
    expect(terminal.text()).toContain('Done ‹U+001B›]0;title');
    expect(existsSync(join(workspace, 'a.txt'))).toBe(true);
  });

  test("uses the running host: its owner approves, a second turn is refused, and this shell's key is used", async () => {
    const { owner, dataFolder } = await startHost();
    const model = await scripted([{ tool: 'write', input: { filePath: 'a.txt', content: 'a' } }, { text: 'Done.' }]);
    const { run, workspace } = commandLine({ dataFolder, env: { GROQ_API_KEY: KEY } });
    const running = run('run', '-m', 'groq/x', '--base-url', model.baseUrl('groq'), '--mode', 'read-only', 'Write');
    await owner.until(({ approvals }) => approvals[0]);
    expect(await run('run', '-c', 'Too')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('middle of a turn'),
    });
    await owner.answer('once');
    expect(await running).toMatchObject({ code: 0, stdout: 'Done.\n' });
    expect(existsSync(join(workspace, 'a.txt'))).toBe(true);
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });

  test('a run that hosts another stays until that one is done', async () => {
    const [first, second] = [heldStep(), heldStep()];
    const { begin } = await setUp([first, second]);
    const one = begin('One');
    await first.reached;
    const two = begin('Two');
    await second.reached;
    first.release({ text: 'First.' });
    await one.see('First.');
    second.release({ text: 'Second.' });
    expect(await Promise.all([one.ended, two.ended])).toMatchObject([{ code: 0 }, { code: 0, stdout: 'Second.\n' }]);
  });

  test.each(['SIGKILL', 'SIGINT'])('%s in the middle of a call leaves a conversation that resumes', async (signal) => {
    const steps = [{ tool: 'bash', input: { command: 'touch began; sleep 300' } }, { text: 'Back.' }];
    const { begin, ask, model, workspace } = await setUp(steps);
    const running = begin('--full-access', 'Wait');
    await expect.poll(() => existsSync(join(workspace, 'began')), { timeout: 50_000 }).toBe(true);
    running.child.kill(signal);
    expect((await running.ended).code).toBe(signal === 'SIGINT' ? 130 : null);

    expect(await ask('--continue', 'Go on')).toMatchObject({ code: 0, stdout: 'Back.\n' });
    expect(model.requests[1].body.messages.map(({ role }) => role)).toEqual([
      'system',
      'user',
      'assistant',
      'tool',
      'user',
    ]);
    expect(lastAsked(model.requests[1])).toContain('Mode: Auto');
  });

  test('says how to set a model, and gangway auth sets one', async () => {
    const { run, piped, dataFolder } = await setUp([]);
    expect(await run('run', 'Hi')).toMatchObject({ code: 1, stderr: expect.stringContaining('gangway auth login') });
    expect((await piped(`\uFEFF${KEY}\r\n`, 'auth', 'login', 'Groq')).stdout).toContain('default model is now groq/');
    expect(statSync(join(dataFolder, 'keys.json')).mode & 0o077).toBe(0);
    expect((await run('auth', 'list')).stdout).toMatch(/groq +file\n/);
    await run('auth', 'logout', 'groq');
    expect(await run('auth', 'status')).toMatchObject({ code: 1, stdout: expect.stringContaining('auth login groq') });
  });
});
