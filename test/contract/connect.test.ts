import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { appOf } from '../../main/doors/apps/catalog';
import { jsonFormat } from '../../main/doors/apps/json-format';
import { AppSetup, lastingPath, withEntry } from '../../main/doors/apps/setup';
import { tomlFormat } from '../../main/doors/apps/toml-format';
import { createHost } from '../../main/host';
import { cliInvocation } from '../../main/os/self';
import { handlers } from '../../main/owner/handlers';
import { connectToHost } from '../../main/owner/local/client';
import { APP_IDS } from '../../shared/owner/apps';
import { VERSION } from '../../shared/version';
import { commandLine } from '../support/cli';
import { writeFiles } from '../support/folders';
import { startHost, tempFolder } from '../support/host';
import { connectMcp, gangway, overStdio } from '../support/mcp';

const ENTRY = { command: 'C:\\Program Files\\Gangway "é".exe', args: ['mcp'], env: { A: '1' } };
const json = jsonFormat('mcpServers');

function withVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

function freshHome(files = {}) {
  const home = writeFiles(tempFolder(), files);
  withVariables({ HOME: home, USERPROFILE: home, APPDATA: '', CODEX_HOME: '', CLAUDE_CONFIG_DIR: '' });
  return home;
}

describe('editing an app’s settings', () => {
  it('keeps every comment and value of any JSON layout', async () => {
    const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' // note, "a" }\n', '/* note, // } */');
    const tokens = fc.constantFrom(
      '{ }',
      '{ "a" : "//" , }',
      '{ "mcpServers" : { } }',
      '{ "a" : 1 , "mcpServers" : { "b" : {} , } }',
      '{ "mcpServers" : { "gangway" : {"url":"x"} } }',
      '{ "mcpServers" : { "b" : {} , "gangway" : {"url":"x"} } }',
      '{ "mcpServers" : { "b" : {} , "gangway" : {"url":"x"} , "c" : {} } }',
    );
    const notes = (text) => text.match(/\/\/ note|\/\* note/g) ?? [];
    await fc.assert(
      fc.property(tokens, fc.iterator(gap, { minLength: Infinity }), (spaced, gaps) => {
        // What lies inside the entry goes with it.
        const text = ` ${spaced} `.replace('"gangway" : ', '"gangway":').replaceAll(' ', () => gaps.next().value);
        const { gangway: _old, ...others } = json.parse(text).mcpServers ?? {};
        const added = withEntry(json, text, ENTRY);
        const removed = withEntry(json, added, undefined);
        expect(json.parse(added)).toEqual({ ...json.parse(text), mcpServers: { ...others, gangway: ENTRY } });
        expect(json.parse(removed).mcpServers).toEqual(others);
        expect([notes(added), notes(removed)]).toEqual([notes(text), notes(text)]);
      }),
      { numRuns: 1000 },
    );
  });

  it.each([
    [json, '{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"b": { "command": "b" } // too\r\n\t}\r\n}\r\n'],
    [tomlFormat, '# mine\r\nbig = 9007199254740993\r\n\r\n[mcp_servers.b] # too\r\nargs = [\r\n  ["x"],\r\n]\r\n'],
  ])('gives back the same bytes once the entry is removed (%#)', (format, text) => {
    const added = withEntry(format, text, ENTRY);
    expect(format.parse(added)[format.key].gangway).toEqual(ENTRY);
    expect(added).not.toMatch(/[^\r]\n/);
    expect(withEntry(format, added, ENTRY)).toBe(added);
    expect(withEntry(format, added, undefined)).toBe(text);
  });

  it('leaves alone settings that the app saves meanwhile', async () => {
    const home = freshHome({ '.cursor/mcp.json': '{}' });
    const setup = new AppSetup('cursor', tempFolder());
    const change = setup.change.bind(setup);
    setup.change = (action) => change(action).finally(() => writeFiles(home, { '.cursor/mcp.json': '{"saved":1}' }));
    await expect(setup.apply('add')).rejects.toMatchObject({ reason: 'conflict' });
    expect(readFileSync(setup.app.path, 'utf8')).toBe('{"saved":1}');
  });

  it('keeps the owner’s limits when it replaces an entry for HTTP', () => {
    const limits = 'enabled_tools = ["fs_read"]\n[mcp_servers.gangway.tools.fs_read]\napproval_mode = "prompt"\n';
    const text = `[mcp_servers.gangway]\nurl = "x"\nbearer_token_env_var = "T"\n${limits}`;
    expect(tomlFormat.parse(withEntry(tomlFormat, text, ENTRY)).mcp_servers.gangway).toEqual({
      ...ENTRY,
      enabled_tools: ['fs_read'],
      tools: { fs_read: { approval_mode: 'prompt' } },
    });
  });

  it.each([
    [json, '{\n"a": 1\n"b": 2}', /not valid JSON \(line 3/],
    [json, '{"mcpServers": []}', /not a table/],
    [json, '{"mcpServers": {}, "mcpServers": {"b": {}}}', /repeated/],
    [tomlFormat, 'a = \n', /not valid TOML \(line 1/],
    [tomlFormat, 'mcp_servers = { b = { command = "b" } }\n', /inline/],
  ])('names what it cannot edit safely (%#)', (format, text, cause) => {
    expect(() => withEntry(format, text, ENTRY)).toThrow(cause);
  });
});

describe('connecting an app', () => {
  it('writes an entry that works for each one, and takes it out again', async () => {
    freshHome();
    const { owner } = await startHost({ files: { a: 'text' } });
    const stateOf = async (app) => (await owner.call('apps.list')).find(({ id }) => id === app).state;
    for (const app of APP_IDS) {
      const { path, format, name } = appOf(app);
      expect(await stateOf(app)).toBe('not-found');
      expect((await owner.call('apps.preview', { app, action: 'add' })).diff).toContain('GANGWAY_HOME');
      expect(existsSync(path)).toBe(false);
      await owner.call('apps.apply', { app, action: 'add' });
      expect(await stateOf(app)).toBe('connected');

      const { command, args, env } = format.parse(readFileSync(path, 'utf8'))[format.key].gangway;
      const mcp = await connectMcp(new StdioClientTransport({ command, args, env: { ...env, PATH: '' } }));
      expect(await mcp.say('fs_read', { path: 'a' })).toBe('text');
      await owner.until(({ agents }) => Object.values(agents).some(({ label }) => label === name));
      await owner.call('apps.apply', { app, action: 'remove' });
      expect(await stateOf(app)).toBe('available');
    }
  });

  it('keeps a link, a mode and a BOM, and leaves a broken file alone', async () => {
    const before = '\uFEFF{\n  "mcpServers": {\n    "b": {}\n  }\n}\n';
    const home = freshHome({ 'dotfiles/mcp.json': before, '.cursor/other': '', '.claude.json': '{' });
    const [real, link] = [join(home, 'dotfiles/mcp.json'), join(home, '.cursor/mcp.json')];
    symlinkSync(real, link);
    chmodSync(real, 0o640);
    const started = await startHost();

    expect(await gangway(started, ['connect', 'cursor', '--print'])).toContain('+    "gangway": {');
    await expect(gangway(started, ['connect', 'cursor'])).rejects.toThrow('Add --yes');
    expect(readFileSync(real, 'utf8')).toBe(before);
    await gangway(started, ['connect', 'Cursor', '--yes']);
    expect(readFileSync(real, 'utf8')).toMatch(/^\uFEFF\{.*"gangway"/s);
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
    await gangway(started, ['connect', 'cursor', '--remove', '--yes']);
    expect(readFileSync(real, 'utf8')).toBe(before);

    await expect(gangway(started, ['connect', 'Claude Code'])).rejects.toThrow(/not valid JSON.*Nothing was changed/);
    expect(readFileSync(join(home, '.claude.json'), 'utf8')).toBe('{');
    rmSync(real);
    await expect(gangway(started, ['connect', 'cursor', '--yes'])).rejects.toThrow('a link to a file that does not');
    expect(await gangway(started, ['connect', 'other'])).toContain(started.owner.state.pairing.code);
  });

  it.each([
    ['Y\r', true],
    ['\u0004', false],
  ])('asks in a terminal (%j)', async (keys, writes) => {
    const cli = commandLine();
    const terminal = await cli.inTerminal(['connect', 'cursor']);
    await terminal.see('Write this change?');
    terminal.type(keys);
    expect([await terminal.ended, existsSync(join(cli.home, '.cursor/mcp.json'))]).toEqual([0, writes]);
  });

  it('finds a settings folder that only the login shell names', async () => {
    const home = freshHome({ '.profile': 'export CODEX_HOME="$HOME/elsewhere"\n', 'elsewhere/config.toml': '' });
    withVariables({ CODEX_HOME: undefined, SHELL: '/bin/sh' });
    const { owner } = await startHost();
    await owner.call('apps.apply', { app: 'codex', action: 'add' });
    expect(readFileSync(join(home, 'elsewhere/config.toml'), 'utf8')).toContain('[mcp_servers.gangway]');
  });

  it('names Homebrew’s Node by the link that outlasts an upgrade', () => {
    const brew = writeFiles(tempFolder(), { 'opt/node@22/bin/node': '' });
    expect(lastingPath(`${brew}/Cellar/node@22/22.1.0_1/bin/node`)).toBe(`${brew}/opt/node@22/bin/node`);
    expect(lastingPath(`${brew}/Cellar/node/24.0.0/bin/node`)).toBe(`${brew}/Cellar/node/24.0.0/bin/node`);
  });

  it('names an AppImage by its file, and is not misled by another program’s', () => {
    withVariables({ APPIMAGE: '/opt/Editor.AppImage', APPDIR: '/tmp/.mount_Editor' });
    expect(cliInvocation().command).toBe(process.execPath);
    const script = `#!/bin/sh\nAPPDIR=/. exec "${process.execPath}" "$@"\n`;
    const image = join(writeFiles(tempFolder(), { image: script }), 'image');
    chmodSync(image, 0o755);
    withVariables({ APPIMAGE: image, APPDIR: '/' });
    const { command, args } = cliInvocation('--version');
    expect([command, execFileSync(command, args, { encoding: 'utf8' })]).toEqual([image, `${VERSION}\n`]);
  });
});

describe('gangway mcp', () => {
  it.each([false, true])('is the same agent after the host restarts (stateless: %s)', async (stateless) => {
    const first = await startHost({ mode: 'read-only', files: { a: 'text' } });
    const mcp = await overStdio(first, { stateless });
    const lost = mcp.say('fs_write', { path: 'b', content: '' }).catch(({ message }) => message);
    const { agentId } = await first.owner.until(({ approvals }) => approvals[0]);
    await first.host.close();
    expect(await lost).toMatch(/stopped before it answered/);
    await expect(mcp.say('fs_read', { path: 'a' })).rejects.toThrow('Gangway is not running');

    const { owner } = await startHost({ root: first.root });
    expect((await mcp.request({ method: 'tools/list' })).tools).not.toEqual([]);
    expect(await mcp.say('fs_read', { path: 'a' })).toBe('text');
    expect(Object.keys(owner.state.agents)).toEqual([agentId]);
  });

  it('stays revoked until the owner connects it again', async () => {
    const started = await startHost({ files: { a: 'text' } });
    await (await overStdio(started)).close();
    await started.owner.call('agents.revoke', { agentId: Object.keys(started.owner.state.agents)[0] });
    await expect(overStdio(started)).rejects.toThrow('The owner has revoked tester');
    await gangway(started, ['connect', 'other', '--name', 'tester']);
    expect(await (await overStdio(started)).say('fs_read', { path: 'a' })).toBe('text');
  });

  it('tells a command that is running that its agent was revoked', async () => {
    const started = await startHost({ mode: 'full-access' });
    const running = (await overStdio(started))
      .say('shell_exec', { command: 'touch began; sleep 300' })
      .catch(({ message }) => message);
    await expect.poll(() => existsSync(join(started.workspace, 'began'))).toBe(true);
    await started.owner.call('agents.revoke', { agentId: Object.keys(started.owner.state.agents)[0] });
    expect(await running).toContain('The owner has revoked this agent');
  });

  it('is no way for an agent’s own command to become another agent', async () => {
    const started = await startHost({ mode: 'full-access' });
    const { command, args } = cliInvocation('mcp', '--name', 'second');
    const mcp = await overStdio(started);
    const script = `import('node:child_process').then(c => c.spawnSync(${JSON.stringify(command)}, ${JSON.stringify(args)}, { stdio: 'inherit', env: { ...process.env, GANGWAY_HOME: ${JSON.stringify(started.dataFolder)} } }))`;
    writeFiles(started.workspace, { 'second.js': script });
    expect(await mcp.say('shell_exec', { command: `"${command}" second.js` })).toContain('Only the owner');
    expect(Object.keys(started.owner.state.agents)).toHaveLength(1);
  });

  it('starts a host once the command that held the data folder has ended', async () => {
    const home = freshHome({ 'data/settings.json': '{"port": 0}' });
    const dataFolder = join(home, 'data');
    const passing = await createHost({ dataFolder });
    const asked = vi.spyOn(handlers, 'apps.ticket');
    onTestFinished(() => passing.close().then(() => gangway({ dataFolder }, ['stop'])));
    const connecting = overStdio({ dataFolder });
    await vi.waitFor(() => expect(asked).toHaveBeenCalled(), 30_000);
    await passing.close();
    await (await connecting).say('fs_write', { path: 'made', content: 'x' });
    expect(readFileSync(join(home, 'Gangway/made'), 'utf8')).toBe('x');
  });

  it('leaves a server stopped that the owner has stopped', async () => {
    const started = await startHost();
    await started.owner.call('server.stop');
    await expect(overStdio(started)).rejects.toThrow('server is stopped');
  });

  it('starts a host where there is none, which outlives it', async () => {
    const home = freshHome({ 'data/settings.json': '{"port": 0}' });
    const dataFolder = join(home, 'data');
    onTestFinished(() => gangway({ dataFolder }, ['stop']));
    const mcp = await overStdio({ dataFolder });
    await mcp.say('fs_write', { path: 'made', content: 'x' });
    await mcp.close();
    expect(readFileSync(join(home, 'Gangway/made'), 'utf8')).toBe('x');
    const owner = await connectToHost(dataFolder);
    expect((await owner.call('host.state')).server.listening).toBe(true);
    owner.close();
  });
});
