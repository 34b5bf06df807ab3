import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mcpToolName } from '../../main/agent/tools/mcp';
import { startable } from '../../main/core/mcp/process-transport';
import { parseTarget } from '../../shared/model/mcp';
import { commandLine } from '../support/cli';
import { scripted, startConversation } from '../support/conversation';
import { EVERYTHING } from '../support/everything';
import { startHost } from '../support/host';
import { httpAddress, tokenFor } from '../support/mcp';

const SUM = { tool: 'everything_get-sum', input: { a: 2, b: 40 } };
const TOKEN = 'tok-0123456789abcdef';
const DONE = { text: 'Done.' };
const isAlive = (pid) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

describe('the MCP client', () => {
  test("uses the reference server's tools, each after a yes, and keeps its variables from the model", async () => {
    const steps = [SUM, SUM, { tool: 'everything_get-env' }, { tool: 'everything_get-tiny-image' }, DONE];
    const { owner, turn, model } = await startConversation(steps, { model: 'anthropic/claude-sonnet-4-5' });
    const server = { ...EVERYTHING, env: { MY_TOKEN: TOKEN } };
    expect((await owner.call('mcp.add', { name: 'everything', server })).tools).toContain('get-sum');

    const running = turn('Add');
    expect(await owner.until(({ approvals }) => approvals[0])).toMatchObject({
      effects: [{ kind: 'unknown', name: 'everything/get-sum' }],
      detail: expect.stringContaining('"b": 40'),
    });
    await owner.answer('always');
    await owner.until(({ approvals }) => approvals[0]?.summary.includes('get-env'));
    await owner.answer('once');
    await owner.until(({ approvals }) => approvals[0]?.summary.includes('image'));
    await owner.answer('once');

    const { cards } = await running;
    expect(cards.map(({ output }) => output).slice(0, 3)).toEqual([
      expect.stringContaining('42'),
      expect.stringContaining('42'),
      expect.stringContaining('[secret:MY_TOKEN]'),
    ]);
    expect(model.requests[4].text).toContain('"media_type":"image/png"');
    expect(model.requests[4].text + JSON.stringify(owner.state)).not.toContain(TOKEN);
    expect(await owner.call('log.query', { search: 'get-sum' })).toMatchObject([
      { method: 'mcp.call', decision: 'rule' },
      { decision: 'approved' },
    ]);
    await owner.call('mcp.remove', { name: 'Everything' });
    expect(await owner.call('host.state')).toMatchObject({ mcpServers: [], ownRules: [] });
  });

  test('starts a server again when it has died, and leaves none behind', async () => {
    const { owner, turn, host, root } = await startConversation([SUM, DONE]);
    const file = join(root, 'pid');
    const args = ['-c', 'echo $$ > "$0"; echo Starting up; exec "$@"', file, EVERYTHING.command, ...EVERYTHING.args];
    await owner.call('mcp.add', { name: 'everything', server: { command: 'sh', args } });
    const pid = () => Number(readFileSync(file, 'utf8'));
    const first = pid();
    process.kill(first, 'SIGKILL');
    await expect.poll(() => isAlive(first)).toBe(false);

    expect((await turn('Add', { mode: 'full-access' })).cards).toMatchObject([{ status: 'completed' }]);
    expect(pid()).not.toBe(first);
    await host.close();
    expect(isAlive(pid())).toBe(false);
  });

  test('reaches a remote server with its header, and says what is wrong with one that it cannot', async () => {
    const remote = await startHost({ files: { 'a.txt': 'far away' }, sandbox: false });
    const url = `${httpAddress(remote)}/mcp`;
    const { owner, turn } = await startConversation([{ tool: 'far_fs_read', input: { path: 'a.txt' } }, DONE]);
    const headers = { Authorization: `Bearer ${await tokenFor(remote)}` };
    await owner.call('mcp.add', { name: 'far', server: { url, headers } });
    for (const [name, server, error] of [
      ['locked', { url }, /401.*token/],
      ['missing', { command: 'no-such-program' }, /no-such-program/],
      ['crashes', { command: 'sh', args: ['-c', 'echo No licence >&2; exit 3'] }, /exit code 3.*No licence/],
    ]) {
      expect(await owner.call('mcp.add', { name, server })).toMatchObject({ error: expect.stringMatching(error) });
    }

    const { cards, events, outcome } = await turn('Read', { mode: 'full-access' });
    expect([outcome, cards[0].output]).toEqual(['natural', 'far away']);
    expect(events.filter(({ type }) => type === 'notice')).toHaveLength(3);
  });

  test('what a server changes in the workspace can be undone', async () => {
    const write = { tool: 'far_fs_write', input: { path: 'a.txt', content: 'new' } };
    const { owner, turn, workspace, id } = await startConversation([write, DONE], { files: { 'a.txt': 'old' } });
    const remote = await startHost({ cwd: workspace, sandbox: false });
    const headers = { Authorization: `Bearer ${await tokenFor(remote)}` };
    await owner.call('mcp.add', { name: 'far', server: { url: `${httpAddress(remote)}/mcp`, headers } });
    await turn('Write', { mode: 'full-access' });
    expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('new');
    await owner.call('undo.apply', { agentId: id, since: 0, onConflict: 'overwrite' });
    expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('old');
  });

  test('gangway mcp add, list and remove; an unattended run needs a rule', async () => {
    const model = await scripted([SUM, DONE, SUM, DONE]);
    const { run } = commandLine();
    const ask = () => run('run', '-m', 'local/x', '--base-url', model.baseUrl(), 'Add');
    const added = await run(
      'mcp',
      'add',
      'everything',
      EVERYTHING.command,
      ...EVERYTHING.args,
      'stdio',
      '-v',
      '--name',
      'x',
    );
    expect(added.stdout).toMatch(/^Added everything: \d+ tools/);
    expect((await run('mcp', 'list')).stdout).toMatch(/^everything .*index.js stdio -v --name x · \d+ tools/);

    await ask();
    expect(model.requests[1].body.messages.at(-1).content).toContain('unattended run cannot ask');
    await run('rules', 'add', 'Tool(everything/*)');
    await ask();
    expect(model.requests[3].body.messages.at(-1).content).toContain('42');
    await run('mcp', 'remove', 'everything');
    expect(await run('mcp', 'remove', 'everything')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no MCP server'),
    });
  });

  test('any tool gets a distinct name that providers accept', async () => {
    const names = fc.uniqueArray(fc.string({ unit: 'binary', maxLength: 100 }), { minLength: 2, maxLength: 2 });
    await fc.assert(
      fc.property(names, (tools) => {
        const [a, b] = tools.map((tool) => mcpToolName('server', tool));
        expect(a).toMatch(/^[\w-]{1,64}$/);
        expect(a).not.toBe(b);
      }),
    );
  });

  test('on Windows npx goes through cmd.exe, with nothing that it would act on', () => {
    expect(startable('npx', ['a b'], 'win32')).toEqual({ file: 'cmd.exe', args: ['/d', '/c', 'npx', 'a b'] });
    expect(startable('node', ['a&b'], 'win32').file).toBe('node');
    expect(() => startable('npx', ['a&b'], 'win32')).toThrow('cannot be given');
  });

  test('a typed command line keeps quoted words and Windows paths whole', () => {
    expect(parseTarget(` "C:\\Program Files\\node.exe"  --dir='my files' x`)).toEqual({
      command: 'C:\\Program Files\\node.exe',
      args: ['--dir=my files', 'x'],
    });
  });
});
