import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeWith } from '../support/clis/describe';
import { isolate, isolatedClaude, isolatedCodex } from '../support/clis/isolate';
import { scriptedModel } from '../support/clis/scripted-model';
import { startHost } from '../support/host';
import { gangway, httpAddress, tokenFor } from '../support/mcp';

const call = (tool, input) => ({ server: 'gangway', tool, input });

const terminalIn = (results) => /\[id: (\S+)\]/.exec(results[2])[1];

const STEPS = [
  call('fs_edit', { path: 'greeting.txt', edits: [{ oldText: 'Hello', newText: 'Ahoy' }] }),
  call('fs_write', { path: '.envrc', content: 'export A=1\n' }),
  call('terminal_open', { command: 'python3 -q' }),
  (results) => call('terminal_send', { id: terminalIn(results), text: 'print("sum", 40 + 2)', match: ['sum 42'] }),
  (results) => call('terminal_close', { id: terminalIn(results) }),
];

/** Each sets its client up, by hand for HTTP or with `gangway connect` for stdio, and gives the way to run it. */
const CLIENTS = {
  async claude(model, started, reach, token) {
    const claude = await isolatedClaude(model, reach);
    const entry = { type: 'http', url: `${httpAddress(started)}/mcp`, headers: { authorization: `Bearer ${token}` } };
    if (token) writeFileSync(join(claude.home, '.claude.json'), JSON.stringify({ mcpServers: { gangway: entry } }));
    else await gangway(started, ['connect', 'claude-code', '--yes'], { HOME: claude.home });
    return () => claude.run(['-p', 'Go', '--allowedTools', 'mcp__gangway']);
  },
  async codex(model, started, reach, token) {
    const entry = token ? `url = "${httpAddress(started)}/mcp"\nbearer_token_env_var = "TOKEN"` : 'command = "old"';
    const config = `[mcp_servers.gangway]\n${entry}\ndefault_tools_approval_mode = "approve"\nrequired = true\n`;
    const codex = await isolatedCodex(model, { ...reach, config, env: { TOKEN: token ?? '' } });
    if (!token) await gangway(started, ['connect', 'codex', '--yes'], { HOME: codex.home });
    return () => codex.run(['exec', '--skip-git-repo-check', 'Go']);
  },
};

for (const [client, setUp] of Object.entries(CLIENTS)) {
  describeWith([client], `the real ${client} as an MCP client`, () => {
    it.each(['HTTP', 'stdio'])('edits a file and drives a terminal over %s, with one approval', async (transport) => {
      const started = await startHost({ files: { 'greeting.txt': 'Hello\n' } });
      const { owner, workspace, dataFolder } = started;
      const model = await scriptedModel(STEPS);
      const overHttp = transport === 'HTTP';
      const reach = { ports: [owner.state.server.port], folders: overHttp ? [] : [dataFolder] };
      const run = await setUp(model, started, reach, overHttp ? await tokenFor(started) : undefined);

      const approval = owner.answer('once');
      const { exitCode, stderr } = await run();
      expect(exitCode, stderr).toBe(0);
      const wanted = ['+Ahoy', 'Wrote 11 bytes', '[id: ', 'sum 42', '"ok":true'];
      expect(model.results).toEqual(wanted.map((text) => expect.stringContaining(text)));
      expect(await approval).toMatchObject({ method: 'fs.write' });
      expect(readFileSync(join(workspace, 'greeting.txt'), 'utf8')).toBe('Ahoy\n');
      const rows = await owner.call('log.query', {});
      expect(rows.filter(({ decision }) => decision !== 'allowed')).toMatchObject([{ decision: 'approved' }]);
    });
  });
}

describeWith(['conformance'], 'the MCP conformance suite', () => {
  /** The suite cannot send a token, so this adds one and changes nothing else. */
  async function withToken(started) {
    const authorization = `Bearer ${await tokenFor(started)}`;
    const proxy = createServer((request, response) => {
      const { method, url, headers } = request;
      const onward = forward(httpAddress(started) + url, { method, headers: { ...headers, authorization } }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      request.pipe(onward.on('error', () => response.destroy()));
    });
    onTestFinished(() => void proxy.close().closeAllConnections());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    return proxy.address().port;
  }

  it.each(['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection'])('passes %s', async (scenario) => {
    const port = await withToken(await startHost());
    const suite = await isolate('conformance', { ports: [port] });
    const url = `http://127.0.0.1:${port}/mcp`;
    const { exitCode, stdout, stderr } = await suite.run(['server', '--url', url, '--scenario', scenario]);
    expect(stdout, stderr.slice(-2000)).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
    expect(exitCode).toBe(0);
  });
});
