import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { callCases, target, withoutFloors } from './cases/calls';
import { fairness } from './cases/fairness';
import { firstRequest, installOpencode } from './cases/first-request';
import { footprint } from './cases/footprint';
import { terminalCases } from './cases/terminal';
import { makeProject } from './fixture';
import { timeTheRest } from './once';
import { installPeers } from './peers';
import { race } from './race';
import { misses, table, writeDocs } from './report';
import { HAS_APP, Stage } from './sides';

const { values: flags } = parseArgs({
  options: {
    peer: { type: 'string' },
    only: { type: 'string', default: '' },
    seed: { type: 'string', default: String(Date.now() % 1e6) },
    small: { type: 'boolean' },
    write: { type: 'boolean' },
    install: { type: 'boolean' },
  },
});
const wants = (name) => new RegExp(flags.only, 'i').test(name);
// The cases whose input grows with the project.
const GROWING = /^(List|Whole|Find|Grep|`git|`echo)/;
// Those of them that stay quick, and so have time for every round.
const QUICK = /^(Grep for a common|`echo)/;
const results = { rows: [], figures: [] };

function add({ rows = [], figures = [] }) {
  results.rows.push(...rows);
  results.figures.push(...figures);
  console.log(table({ rows, figures }, false));
}

/** Each side has a copy of its own, so that none is slowed by watching another's writes. */
function makeProjects(folder, scale) {
  const [ours, apps, theirs] = ['ours', HAS_APP && scale === 1 && 'apps', 'theirs'].map(
    (name) => name && join(folder, `${name}-${scale}`),
  );
  mkdirSync(ours);
  makeProject(ours, { scale, seed: Number(flags.seed) });
  for (const copy of [apps, theirs].filter(Boolean)) execFileSync('cp', ['-a', ours, copy]);
  // git trusts an entry of its index only once the file is older than the index.
  for (const cwd of [ours, apps, theirs].filter(Boolean))
    execFileSync('sh', ['-c', 'sleep 1; git status >/dev/null; sync'], { cwd });
  return { ours, apps, theirs };
}

async function compare(stage, scale) {
  const folders = makeProjects(stage.folder, scale);
  const sides = await stage.startAll(folders);
  // The first command waits until undo has its copy of the workspace.
  for (const side of [sides.ws, sides.app].filter(Boolean)) {
    const startedAt = performance.now();
    await side.call('shell.exec', { command: 'touch data/first' });
    const name = `First command in a workspace of ${(26_000 * scale).toLocaleString('en-US')} files, once ever`;
    if (side === sides.ws) add({ figures: [{ name, value: performance.now() - startedAt, unit: 'ms' }] });
  }
  const cases = [
    ...callCases(sides, folders),
    ...(scale === 1 ? await terminalCases(withoutFloors(sides), folders) : []),
  ];
  for (const { name, targets, entrants, expected, rounds } of cases) {
    if (!wants(name) || (scale > 1 && !GROWING.test(name))) continue;
    const medians = await race(name, entrants, expected, { rounds: scale > 1 && !QUICK.test(name) ? 3 : rounds });
    add({ rows: [{ name: scale > 1 ? `${name}, ten times the files` : name, targets, medians, scale }] });
  }
  if (scale === 1 && wants('fairness')) add({ figures: await fairness(sides) });
  await stage.stopAll();
}

async function main() {
  const stage = new Stage(
    realpathSync(mkdtempSync(join(tmpdir(), 'gangway-bench-'))),
    flags.peer && resolve(flags.peer),
  );
  if (!stage.peer) console.log('online-agent is left out. Give its folder with --peer.');
  if (!HAS_APP) console.log('The tray app is left out: Electron cannot run here.');
  console.log(`Seed ${flags.seed}\n${table({})}`);
  try {
    if (wants('start')) add(await footprint(stage));
    if (wants('model')) {
      const { name, medians } = await firstRequest();
      add({
        rows: [
          { name, targets: [target(2, ['opencode'])], medians: { ws: medians.gangway, opencode: medians.opencode } },
        ],
      });
    }
    if (wants('rest')) add({ figures: await timeTheRest(stage) });
    if (!/^(start|model|rest)$/.test(flags.only))
      for (const scale of flags.small ? [1] : [1, 10]) await compare(stage, scale);
  } finally {
    await stage.stopAll();
    rmSync(stage.folder, { recursive: true, force: true });
  }
  const missed = misses(results);
  console.log(missed.length > 0 ? `\nMissed:\n${missed.join('\n')}` : '\nEvery target holds.');
  const machine = `${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GB, Linux, Node ${process.versions.node}`;
  if (flags.write)
    writeDocs(results, `From \`npm run bench -- --peer DIR --seed ${flags.seed} --write\` on ${machine}.`);
}

if (flags.install) await Promise.all([installPeers(), wants('model') && installOpencode()]);
else await main();
process.exit();
