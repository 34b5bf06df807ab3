import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SYSTEM_PATH } from '../../main/os/system-program';
import { pair } from '../support/agent';
import { commandLine, ROOT } from '../support/cli';
import { tempFolder } from '../support/host';

/** An installation that has no node_modules yet. */
function install() {
  const copy = tempFolder();
  for (const path of ['dist', 'package.json']) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  return { copy, user: commandLine({ command: [process.execPath, join(copy, 'dist/main/cli.js')] }) };
}

test('with none of its native parts, as on Termux, the rest works and each error names the cure', async () => {
  const { user } = install();
  const { url, code } = await user.start(['--allow-shell']);
  const agent = await pair(url, { code });
  await agent.call('fs.write', { path: 'a.txt', content: 'text' });
  expect(await agent.call('shell.exec', { command: 'mv a.txt b.txt; cat b.txt' })).toMatchObject({ stdout: 'text' });
  await expect(agent.call('terminal.open', {})).rejects.toThrow('Install Python 3, make and a C++ compiler');
  const search = agent.call('search.grep', { pattern: 'text' });
  if (SYSTEM_PATH.split(':').some((folder) => existsSync(join(folder, 'rg'))))
    expect((await search).matches).toMatchObject([{ path: 'b.txt' }]);
  else await expect(search).rejects.toThrow('needs ripgrep');
  expect(JSON.parse((await user.run('log', '--json')).stdout)).toHaveLength(4);
});

test('with its native parts behind links, as pnpm installs them, a terminal opens in the sandbox', async () => {
  const { copy, user } = install();
  mkdirSync(join(copy, 'node_modules'));
  symlinkSync(join(ROOT, 'node_modules/node-pty'), join(copy, 'node_modules/node-pty'));
  const { url, code } = await user.start();
  const agent = await pair(url, { code });
  const { id, sandboxed } = await agent.call('terminal.open', {});
  expect(sandboxed).toBe(true);
  expect((await agent.call('terminal.send', { id, text: 'echo "[$NODE_PATH]" $((6 * 7))' })).screen).toContain('[] 42');
});
