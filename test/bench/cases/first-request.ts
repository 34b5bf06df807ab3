import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { commitAll, makeTempFolder, writeFiles } from '../../support/folders';

const run = promisify(execFile);
const OPENCODE_VERSION = '1.19.5';
const SYSTEM = ['/usr', '/bin', '/lib', '/lib64', '/etc/alternatives', '/etc/passwd', '/etc/hosts'];
const PROJECT = {
  'README.md': '# Sum\n\nAdds numbers.\n',
  'AGENTS.md': 'Run the tests before you finish.\n',
  'sum.js': 'exports.sum = (a, b) => a + b;\n',
};

/** Its binary comes as an optional package, so none of its code has to run here, where there is a network. */
export async function installOpencode() {
  const folder = join(tmpdir(), `gangway-bench-opencode-${OPENCODE_VERSION}`);
  const binary = join(folder, `node_modules/opencode-linux-${process.arch}/bin/opencode`);
  if (existsSync(binary)) return binary;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies: { 'opencode-ai': OPENCODE_VERSION } }));
  await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder });
  return binary;
}

/**
 * Milliseconds from launching `gangway run` and `opencode run` to the first request that reaches the model, in a small
 * git repository with no host running. Needs Linux, bubblewrap and a build in `root`.
 */
export async function firstRequest({ rounds = 9, root = join(import.meta.dirname, '../../..') } = {}) {
  const opencode = await installOpencode();
  const folder = makeTempFolder();
  try {
    commitAll(writeFiles(join(folder, 'project'), PROJECT));
    const isolation = [
      ['--unshare-net', '--unshare-pid', '--die-with-parent', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
      [...SYSTEM, process.execPath, root, dirname(opencode)].map((path) => ['--ro-bind-try', path, path]),
      ['--bind', folder, folder, '--clearenv'],
    ].flat(2);
    const setup = JSON.stringify({ folder, rounds, opencode, cli: join(root, 'dist/main/cli.js') });
    const race = join(root, 'test/bench/cases/first-request-race.js');
    const { stdout } = await run('bwrap', [...isolation, process.execPath, race, setup]);
    const samples = JSON.parse(stdout);
    const [ours, theirs] = [samples.gangway, samples.opencode].map(
      (ms) => ms.toSorted((a, b) => a - b)[ms.length >> 1],
    );
    return {
      name: 'Launch to the first model request',
      peer: `opencode ${OPENCODE_VERSION}`,
      medians: { gangway: ours, opencode: theirs },
      ratio: theirs / ours,
      target: 2,
      samples,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
