import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { gangwayTools } from '../../examples/langchain-tools.js';
import { connect, startServer } from '../../main/index';
import { launch, ROOT } from '../support/cli';
import { writeFiles } from '../support/folders';
import { startHost, tempFolder } from '../support/host';

async function serve(options) {
  const server = await startServer({ port: 0, cwd: writeFiles(tempFolder(), { 'a.txt': 'text' }), ...options });
  onTestFinished(() => server.stop());
  return server;
}

async function client(options) {
  const agent = await connect(options);
  onTestFinished(() => agent.close());
  return agent;
}

const clientOf = (server) => client({ url: server.url, code: server.auth.code });

/** Someone else's project, with this package installed. */
function project(files) {
  const folder = writeFiles(tempFolder(), files);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/gangway'), 'junction');
  return (...args) => launch([process.execPath, ...args], { cwd: folder }).ended;
}

describe('the built package', () => {
  it('runs terminals without a host, and lets the program end', async () => {
    const main = `import { createTerminalTools, TerminalRegistry } from 'gangway';
      const sessions = new TerminalRegistry({ maxSessions: 2 });
      const session = await sessions.open({ name: 'build', cols: 100, rows: 30 });
      await session.write('echo "ready in $((6 * 7)) ms"; read answer; echo "said $answer"');
      const result = await session.wait({ match: ['ready in'], timeoutMs: 60_000 });
      console.log(result.outcome, result.view.text.includes('ready in 42'));
      session.takeOver();
      await session.write('y', { origin: 'human' });
      session.handBack();
      console.log((await session.wait()).view.text.includes('said y'));

      const tools = Object.fromEntries(createTerminalTools(sessions).map((tool) => [tool.name, tool]));
      const { id } = await tools.terminal_open.execute({});
      const asked = await tools.terminal_send.execute({ id, text: 'read -s secret; echo "[$secret]"' });
      await sessions.get(id).write('open sesame', { origin: 'human' });
      const { screen } = await tools.terminal_wait.execute({ id });
      console.log(Object.keys(tools).length, asked.outcome, screen.includes('sesame'), await sessions.open().catch((error) => error.reason));
      await tools.terminal_close.execute({ id });
      await session.close();
      console.log(sessions.list().length);`;
    const run = project({ 'main.mjs': main });
    expect(await run('main.mjs')).toMatchObject({
      code: 0,
      stdout: 'match true\ntrue\n8 human_required false too_many_terminals\n0\n',
    });
  });

  const PROGRAM = `(async () => {
    const capabilities = { shell: true, write: true };
    const server = await startServer({ host: '127.0.0.1', port: 0, cwd: process.cwd(), capabilities });
    const agent = await connect({ url: server.url, code: server.auth.code });
    const { serverId } = await agent.call('agent.whoami');
    const { stdout } = await agent.call('shell.exec', { command: 'node -p 6*7' });
    console.log(serverId === server.serverId, stdout.trim());
    await agent.close();
    await server.stop();
  })();`;

  it.each([
    ['main.mjs', "import { connect, startServer } from 'gangway';"],
    ['main.cjs', "const { connect, startServer } = require('gangway');"],
  ])('works from %s, and lets the process end', async (file, head) => {
    expect(await project({ [file]: head + PROGRAM })(file)).toEqual({ code: 0, stdout: 'true 42\n', stderr: '' });
  });

  it('types every method, for import and require', async () => {
    const source = `import { connect, startServer } from 'gangway';
      export async function main(): Promise<string> {
        const server = await startServer({ port: 0, onApproval: ({ summary }) => summary.length > 0 });
        const agent = await connect({ url: server.url, code: server.auth.code });
        // @ts-expect-error A path is needed.
        await agent.call('fs.read', {});
        // @ts-expect-error There is no such method.
        await agent.call('fs.reed', { path: 'a' });
        return (await agent.call('shell.exec', { command: 'ls' })).stdout;
      }`;
    const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext'];
    const run = project({ 'a.mts': source, 'b.cts': source });
    expect(await run(...tsc, 'a.mts', 'b.cts')).toMatchObject({ code: 0, stdout: '' });
  });
});

describe('startServer', () => {
  it('keeps its servers apart from each other and from the owner’s data', async () => {
    const [first, second] = [await serve({ code: 'open sesame' }), await serve()];
    expect(first.auth.code).toBe('open sesame');
    const { token } = await clientOf(first);
    await expect(connect({ url: second.url, token })).rejects.toMatchObject({ reason: 'wrong_token' });
    expect(existsSync(process.env.GANGWAY_HOME)).toBe(false);

    const old = second.auth.code;
    expect(await second.auth.regenerate()).not.toBe(old);
    await clientOf(second);
  });

  it('holds to its capabilities, and asks the program what it would ask the owner', async () => {
    const limited = await clientOf(await serve({ capabilities: { shell: false, write: false } }));
    await expect(limited.call('shell.exec', { command: 'ls' })).rejects.toMatchObject({ code: -32001 });
    await expect(limited.call('fs.write', { path: 'b', content: '' })).rejects.toMatchObject({ code: -32001 });

    const write = (agent, path) => agent.call('fs.write', { path, content: 'x' });
    await expect(write(await clientOf(await serve()), '.envrc')).rejects.toMatchObject({ code: -32003 });
    const server = await serve({ mode: 'read-only', onApproval: ({ summary }) => summary.includes('yes.txt') });
    const agent = await clientOf(server);
    await write(agent, 'yes.txt');
    await expect(write(agent, 'no.txt')).rejects.toMatchObject({ code: -32003 });
    expect(['yes.txt', 'no.txt'].map((name) => existsSync(join(server.cwd, name)))).toEqual([true, false]);
  });

  it('names what is wrong with its options', async () => {
    await expect(serve({ capabilities: { shel: false } })).rejects.toThrow('shel');
    await expect(serve({ cwd: join(tempFolder(), 'absent') })).rejects.toThrow('does not exist');
    await expect(serve({ port: (await serve()).port })).rejects.toMatchObject({ reason: 'port_in_use' });
  });
});

describe('the client', () => {
  it('keeps its token, and waits out a restart of the host', async () => {
    const kept = { dataFolder: tempFolder(), cwd: writeFiles(tempFolder(), { 'a.txt': 'text' }) };
    const first = await serve(kept);
    const tokenFile = join(tempFolder(), 'new/tokens.json');
    const agent = await client({ url: first.url, code: first.auth.code, tokenFile });
    if (process.platform !== 'win32') expect(statSync(tokenFile).mode & 0o777).toBe(0o600);

    const cutOff = expect(agent.call('time.sleep', { ms: 30_000 })).rejects.toThrow();
    await first.stop();
    await cutOff;
    await serve({ ...kept, port: first.port });
    expect(await agent.call('fs.read', { path: 'a.txt' })).toMatchObject({ content: 'text' });
    expect((await client({ url: first.url, tokenFile })).token).toBe(agent.token);
  });

  it('refuses a call that is too large, and takes null for a timeout that is not set', async () => {
    const { url, auth } = await serve({ capabilities: { shell: true } });
    const agent = await client({ url, code: auth.code });
    const other = agent.call('shell.exec', { command: 'echo hi', timeoutMs: null });
    const huge = agent.call('fs.write', { path: 'b', content: 'x'.repeat(64 * 1024 * 1024) });
    await expect(huge).rejects.toMatchObject({ reason: 'too_large' });
    expect(await other).toMatchObject({ exitCode: 0 });
  });

  it('hears the owner, and gives up once revoked', async () => {
    const { url, owner } = await startHost();
    let onEvent;
    const heard = new Promise((resolve) => (onEvent = (...event) => resolve(event)));
    const agent = await client({ url, code: owner.state.pairing.code, onEvent });
    const [id] = Object.keys(await owner.until(({ agents }) => Object.keys(agents).length && agents));
    await owner.call('chat.send', { threadId: id, text: 'Hello' });
    expect(JSON.stringify(await heard)).toMatch(/agent\.inbox.*Hello/);

    await owner.call('agents.revoke', { agentId: id });
    await expect.poll(() => agent.call('agent.whoami').catch(({ reason }) => reason)).toBe('revoked');
  });

  it('says why it cannot start, and overwrites no other file', async () => {
    const server = await serve();
    const tokenFile = join(server.cwd, 'a.txt');
    await expect(connect({ url: server.url, code: server.auth.code, tokenFile })).rejects.toThrow('does not hold');
    expect(readFileSync(tokenFile, 'utf8')).toBe('text');
    await expect(connect({ url: server.url, code: '0' })).rejects.toMatchObject({ reason: 'wrong_code' });
    await expect(connect({ url: 'localhost:7777' })).rejects.toThrow('not an address');
    await server.stop();
    await expect(connect({ url: server.url, code: '0' })).rejects.toMatchObject({ reason: 'unreachable' });
  });
});

it('the LangChain example makes working tools', async () => {
  const tools = await gangwayTools(await clientOf(await serve()));
  const read = tools.find(({ name }) => name === 'fs_read');
  expect(JSON.parse(await read.invoke({ path: 'a.txt' }))).toMatchObject({ content: 'text' });
  expect(await read.invoke({ path: '../outside' })).toMatch(/^Error: /);
});
