import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hostOptionsFrom, parseStartFlags } from '../../main/cli/flags';
import { parseAnswer } from '../../main/cli/prompt';
import { pair } from '../support/agent';
import { commandLine, launch, ROOT } from '../support/cli';
import { writeFiles } from '../support/folders';
import { startHost, tempFolder } from '../support/host';

const failsWith = (text) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });

test('start serves the current folder, and the other commands reach it', async () => {
  const cli = commandLine({ files: { 'a.txt': 'hello' } });
  const host = await cli.start(['--qr']);
  await host.see('█');
  const agent = await pair(host.url, { code: host.code, agentId: 'scout' });
  expect(await agent.call('fs.read', { path: 'a.txt' })).toMatchObject({ content: 'hello' });
  await agent.call('agent.message', { text: 'done\n\u001B[2JNew pairing code: 1' });
  await host.see('scout says\n  │ done\n  │ ‹U+001B›[2JNew');

  const [code, status, json, info, link] = await Promise.all(
    [['code'], ['status'], ['status', '--json'], ['info'], ['open']].map((args) => cli.run(...args)),
  );
  expect(code.stdout).toBe(`${host.code}\n`);
  expect(status.stdout).toContain('scout (connected, Auto)');
  expect(host.output.stdout).toContain(/^Sandbox +(.*)/m.exec(status.stdout)[1]);
  expect(JSON.parse(json.stdout)).toMatchObject({ pid: host.child.pid, workspace: cli.workspace });
  expect(info.stdout).toMatch(/Search +Available[^]*Host .* process \d+/);

  const [, ticket] = /^http:\/\/127\.0\.0\.1:\d+\/#ticket=(\S+)\n$/.exec(link.stdout);
  const fresh = (await cli.run('code', '--new')).stdout.trim();
  await host.see(`New pairing code: ${fresh}`);
  await expect(pair(host.url, { code: host.code })).rejects.toMatchObject({ reason: 'wrong_code' });

  expect(await cli.run('stop')).toMatchObject({ code: 0 });
  expect(await agent.closed).toBe(1001);
  expect(await host.ended).toMatchObject({ code: 0, stdout: expect.not.stringContaining('ticket'), stderr: '' });
  for (const name of readdirSync(cli.dataFolder).filter((file) => statSync(join(cli.dataFolder, file)).isFile()))
    expect(readFileSync(join(cli.dataFolder, name), 'latin1')).not.toContain(ticket);
  expect(await cli.run('status')).toMatchObject(failsWith('not running'));
});

test('a host that was killed leaves nothing in the way, and its agents come back', async () => {
  const cli = commandLine();
  const first = await cli.start();
  const { token } = await pair(first.url, { code: first.code });
  expect(await cli.run('start', '--port', '0')).toMatchObject(failsWith('already running'));
  first.child.kill('SIGKILL');
  await first.ended;
  expect(await cli.run('code')).toMatchObject(failsWith('not running'));

  const second = await cli.start(['--no-shell', '--no-write', '--quiet']);
  const agent = await pair(second.url, { token });
  await expect(agent.call('shell.exec', { command: 'pwd' })).rejects.toMatchObject({ code: -32001 });
  await expect(agent.call('fs.mkdir', { path: 'x' })).rejects.toMatchObject({ code: -32001 });
  second.child.kill('SIGTERM');
  expect((await second.ended).code).toBe(0);
});

test('started in the home folder, it does not hand that over', async () => {
  const cli = commandLine();
  const host = await cli.start([], { cwd: cli.home });
  await host.see(`Workspace     ${join(cli.home, 'Gangway')}\n`);
});

describe('bad input', () => {
  test('names its cause', async () => {
    const taken = new URL((await startHost()).url).port;
    const cases = [
      [['start', '--cwd', 'gone'], 'gone does not exist'],
      [['start', '--cwd', 'a.txt'], 'a.txt is a file'],
      [['start', '--port', taken], `Port ${taken} is in use`],
      [['start', '--port', '70000'], 'from 0 to 65535'],
      [['stat'], 'Did you mean start'],
    ];
    const results = await Promise.all(cases.map(([args]) => commandLine({ files: { 'a.txt': '' } }).run(...args)));
    expect(results).toMatchObject(cases.map(([, message]) => failsWith(message)));
  });

  test('damaged settings are reported and kept, and agents may only read', async () => {
    const cli = commandLine();
    writeFiles(cli.dataFolder, { 'settings.json': '{"allowWrite": fal' });
    const host = await cli.start(['--quiet']);
    await host.see('settings.json is damaged');
    const agent = await pair(host.url, { code: host.code });
    await expect(agent.call('fs.write', { path: 'x', content: '' })).rejects.toMatchObject({ code: -32003 });
    expect(readFileSync(join(cli.dataFolder, 'settings.json'), 'utf8')).toBe('{"allowWrite": fal');
  });

  test.each([
    [['--host', ''], 'empty'],
    [['--cwd', ' '], 'empty'],
    [['--code', '12'], 'at least 4'],
    [['--mode', 'root'], 'The modes are'],
    [['--allow-origin', '*'], 'one site exactly'],
    [['--allow-shell', '--no-shell'], 'cannot be used with'],
  ])('%j is refused', (args, message) => {
    expect(() => parseStartFlags(args)).toThrow(message);
  });
});

test('only a flag that was given overrides a setting', () => {
  const optionsOf = (...args) => hostOptionsFrom(parseStartFlags(args));
  expect(optionsOf()).toEqual({ sandbox: true, settings: {} });
  expect(optionsOf('--allow-shell', '--no-write', '--mode', 'Read Only', '--allow-origin', 'HTTP://A.test/x')).toEqual({
    shell: true,
    write: false,
    mode: 'read-only',
    allowOrigins: ['http://a.test'],
    settings: {},
    sandbox: true,
  });
});

test('in a terminal, start asks for approvals and answers', async () => {
  const cli = commandLine();
  const terminal = await cli.inTerminal(['start', '--port', '0', '--mode', 'read-only']);
  const [, code, url] = await terminal.see(/Pairing code +(\d+)[^]*?(ws:\S+)[^]*#ticket=[^]*Ctrl-C stops/);
  const agent = await pair(url, { code });
  terminal.type('y');
  await terminal.see(/^y$/m);
  const written = agent.call('fs.write', { path: 'new.txt', content: 'text\n' });
  await terminal.see(/\+text[^]*Allow\?/);
  expect(existsSync(join(cli.workspace, 'new.txt'))).toBe(false);
  terminal.type('yes\r');
  await written;

  const asked = agent.call('agent.ask', { prompt: 'Go on?', defaultResponse: 'sure' });
  await terminal.see('Your answer:');
  terminal.type('\r');
  expect(await asked).toMatchObject({ answered: true, response: 'sure' });
  terminal.type('\u0003');
  expect(await terminal.ended).toBe(0);
});

test('only a whole word allows', () => {
  expect([' Y ', 'ｙｅｓ', 'Always', 'no, use git', 'yesterday', 'a file', ''].map(parseAnswer)).toEqual([
    { answer: 'once' },
    { answer: 'once' },
    { answer: 'always' },
    { answer: 'no', message: 'use git' },
    null,
    null,
    null,
  ]);
});

describe('the example agents', () => {
  const python = ['python3', '/usr/bin/python3'].find(
    (program) => spawnSync(program, ['-c', 'import websocket']).status === 0,
  );

  test.for([
    ['node-agent.js', process.execPath],
    ['python-agent.py', python],
  ])('%s pairs and reports', async ([file, program], { skip }) => {
    if (!program) skip('Python has no websocket-client');
    const { url, owner, workspace } = await startHost({ files: { a: '', b: '' } });
    const run = (code) => launch([program, join(ROOT, 'examples', file), url, code]).ended;
    const report = `I am in ${workspace}, which holds 2 entries.`;
    expect(await run(owner.state.pairing.code)).toEqual({ code: 0, stdout: `${report}\n`, stderr: '' });
    const [threadId] = Object.keys(owner.state.threads);
    expect(await owner.call('chat.history', { threadId })).toMatchObject([{ body: { text: report } }]);
    expect(await run('wrong')).toMatchObject(failsWith('Invalid or expired pairing code'));
  });
});

test('compiled code is kept in the data folder, and only while that is closed to others', async () => {
  const temporary = tempFolder();
  const user = commandLine({ env: { TMPDIR: temporary, NODE_COMPILE_CACHE: undefined } });
  await user.run('--version');
  expect(existsSync(user.dataFolder)).toBe(false);
  mkdirSync(user.dataFolder);
  chmodSync(user.dataFolder, 0o775);
  await user.run('info');
  expect(readdirSync(user.dataFolder)).toEqual([]);
  for (let run = 0; run < 2; run++) expect(await user.run('log')).toMatchObject({ code: 0 });
  expect(readdirSync(join(user.dataFolder, 'compiled'), { recursive: true }).length).toBeGreaterThan(1);
  expect(readdirSync(temporary)).toEqual([]);
});

test('compiled code does not pile up from one version to the next', async () => {
  const user = commandLine({ env: { NODE_COMPILE_CACHE: undefined } });
  const cache = join(user.dataFolder, 'compiled');
  mkdirSync(join(cache, 'earlier'), { recursive: true, mode: 0o700 });
  await user.run('--version');
  expect(readdirSync(cache)).toContain('earlier');
  utimesSync(cache, 0, 0);
  await user.run('--version');
  expect(readdirSync(cache)).toEqual([expect.stringContaining(process.version)]);
});

test('an old Node is told so', async () => {
  const older = "data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '22.12.0' })";
  const user = commandLine({ command: [process.execPath, '--import', older, join(ROOT, 'dist/main/cli.js')] });
  expect(await user.run('start')).toMatchObject({
    code: 1,
    stderr: 'gangway: It needs Node 26, and this is 22.12.0.\n',
  });
});
