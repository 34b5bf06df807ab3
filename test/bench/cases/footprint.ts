import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { build } from 'rolldown';
import { findTree } from '../../../main/os/process-tree';
import { median } from '../race';
import { HAS_APP, ROOT } from '../sides';
import { target } from './calls';

const IDLE_MS = 5000;
const TICKS_A_SECOND = 100;

const treeOf = ({ child }) => findTree(({ pid }) => pid === child.pid).map(({ pid }) => pid);
export const sumOver = (side, file, pick) =>
  treeOf(side).reduce((sum, pid) => sum + pick(readFileSync(`/proc/${pid}/${file}`, 'latin1')), 0);
const megabytes = (side) => sumOver(side, 'status', (text) => Number(/VmRSS:\s*(\d+)/.exec(text)[1]) / 1024);
const ticks = (side) =>
  sumOver(side, 'stat', (text) =>
    text
      .split(') ')[1]
      .split(' ')
      .slice(11, 13)
      .reduce((a, b) => Number(a) + Number(b)),
  );

/** Starting and idling, in an empty folder. */
export async function footprint(stage) {
  const cwd = mkdtempSync(join(stage.folder, 'empty-'));
  const env = stage.environment();
  const file = join(stage.folder, 'floor-start.mjs');
  await build({
    input: join(ROOT, 'test/bench/floor-start.js'),
    platform: 'node',
    external: ['bufferutil', 'utf-8-validate'],
    output: { file, minify: true },
  });
  const starters = {
    ws: () => stage.gangway(cwd, env),
    oa: stage.peer && (() => stage.onlineAgent(cwd, env)),
    wsFloor: () => stage.listening(process.execPath, (port) => [file, '--port', port], { cwd, env }),
  };
  const [times, memory] = [{}, {}];
  for (let round = 0; round < 11; round++) {
    for (const [name, start] of Object.entries(starters).filter(([, starter]) => starter)) {
      const side = await start();
      (times[name] ??= []).push(side.startedIn);
      if (round === 10 && name !== 'wsFloor') memory[name] = await delay(IDLE_MS).then(() => megabytes(side));
      await side.stop();
    }
  }
  const medians = Object.fromEntries(Object.entries(times).map(([name, samples]) => [name, median(samples)]));
  const figures = [
    {
      name: `Idle memory, headless${memory.oa ? ` (online-agent: ${memory.oa.toFixed(0)})` : ''}`,
      value: memory.ws,
      unit: 'MB',
      under: 80,
    },
  ];
  if (HAS_APP) {
    const app = await stage.app(cwd);
    await delay(IDLE_MS);
    const before = ticks(app);
    await delay(2 * IDLE_MS);
    const share = (ticks(app) - before) / TICKS_A_SECOND / ((2 * IDLE_MS) / 1000);
    figures.push(
      { name: 'Tray app: launch to first answer', value: app.startedIn, unit: 'ms', under: 1000 },
      { name: 'Tray app: idle', value: 100 * share, unit: '% of a core', under: 0.5 },
      {
        name: 'Tray app: renderers while its window is closed',
        value: sumOver(app, 'cmdline', (text) => Number(text.includes('--type=renderer'))),
        unit: '',
        under: 1,
      },
    );
    await app.stop();
  }
  return { rows: [{ name: 'Start to first answer', targets: [target(1 / 1.25, ['oa'])], medians }], figures };
}
