import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connectToHost } from '../../main/owner/local/client';
import { writeFiles } from '../support/folders';
import { attach, electronPath } from './support/launch';
import { expect, test } from './support/test';

test('an app that was connected opens the tray app by itself, with no Node', async ({ launch, machine }) => {
  const first = await launch();
  await first.owner.call('apps.apply', { app: 'cursor', action: 'add' });
  await first.close();
  const { gangway } = JSON.parse(readFileSync(join(machine.home, '.cursor/mcp.json'), 'utf8')).mcpServers;
  expect(gangway.command).toBe(electronPath());

  writeFiles(machine.dataFolder, { 'settings.json': JSON.stringify({ port: 0, workspace: machine.workspace }) });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ ...gangway, env: { ...machine.env, ...gangway.env, PATH: '' } }));
  const owner = await attach(machine);
  try {
    // This owner does not attend, so with no tray the call would be refused at once.
    const written = client.callTool({ name: 'fs_write', arguments: { path: '.envrc', content: 'x' } });
    const asked = owner.until(({ approvals }) => approvals[0]);
    expect(await Promise.race([asked, written])).toMatchObject({ agentLabel: 'Cursor' });
    await owner.answer('once');
    expect((await written).content[0].text).toContain('Wrote 1 byte');
  } finally {
    await client.close();
    await owner.call('host.quit');
    await expect.poll(() => connectToHost(machine.dataFolder).then((left) => left?.close() ?? left)).toBeNull();
  }
});
