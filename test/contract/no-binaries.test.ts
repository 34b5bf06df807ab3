import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SYSTEM_PATH } from '../../main/os/system-program';
import { pair } from '../support/agent';
import { commandLine, ROOT } from '../support/cli';
import { tempFolder } from '../support/host';

test('with none of its native parts, as on Termux, the rest works and each error names the cure', async () => {
  const copy = tempFolder();
  for (const path of ['dist', 'package.json']) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  const user = commandLine({ command: [process.execPath, join(copy, 'dist/main/cli.js')] });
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
