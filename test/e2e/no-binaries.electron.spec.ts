import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pair } from '../support/agent';
import { attach, electronPath, startProgram } from './support/launch';
import { findProgram, ROOT } from './support/machine';
import { expect, test } from './support/test';

test('with none of its native parts, as on Termux, the rest works and each error names the cure', async ({
  machine,
}) => {
  const copy = join(machine.root, 'gangway');
  for (const path of ['dist', 'package.json']) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  const args = [join(copy, 'dist/main/cli.js'), 'start', '--port', '0', '--cwd', machine.workspace, '--allow-shell'];

  if (!process.getBuiltinModule('node:sqlite')) {
    const old = startProgram(process.execPath, args, { env: machine.env });
    expect(await old.exited).toBe(1);
    await expect.poll(() => old.output).toContain('Install Node 22.16 or later');
  }

  // Electron serves here only as a Node that has SQLite built in.
  const host = startProgram(electronPath(), args, { env: { ...machine.env, ELECTRON_RUN_AS_NODE: '1' } });
  try {
    const owner = await attach(machine);
    const agent = await pair(owner.state.server.urls[0], { code: owner.state.pairing.code });
    await agent.call('fs.write', { path: 'a.txt', content: 'text' });
    expect(await agent.call('shell.exec', { command: 'mv a.txt b.txt; cat b.txt' })).toMatchObject({ stdout: 'text' });
    await expect(agent.call('terminal.open', {})).rejects.toThrow('Install Python 3, make and a C++ compiler');
    const search = agent.call('search.grep', { pattern: 'text' });
    if (findProgram('rg')?.startsWith('/usr/')) expect(await search).toMatchObject({ matches: [{ path: 'b.txt' }] });
    else await expect(search).rejects.toThrow('needs ripgrep');
    expect(await owner.call('log.query', {})).toHaveLength(4);
  } finally {
    await host.stop();
  }
});
