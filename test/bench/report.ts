import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chart } from './chart';
import { ROOT } from './sides';

const OURS = { ws: 'WebSocket', app: 'Tray app', stdio: 'MCP stdio', http: 'MCP HTTP' };
const THEIRS = {
  oa: 'online-agent',
  dc: 'Desktop Commander',
  sf: 'server-filesystem',
  tmux: 'tmux',
  opencode: 'opencode',
  floor: 'floor',
};
const COLUMNS = ['oa', 'dc', 'sf'];

export const round = (value) =>
  value >= 1000 ? Math.round(value).toLocaleString('en-US') : String(Number(value.toPrecision(value < 1 ? 2 : 3)));

/** For each target and side: how many times faster Gangway was than the fastest of what the target names. */
export function verdicts({ targets = [], medians }) {
  return targets.flatMap(({ times, over, sides }) => {
    const [rival] = over.filter((side) => medians[side]).sort((a, b) => medians[a] - medians[b]);
    return sides
      .filter((side) => rival && medians[side])
      .map((side) => {
        const ratio = medians[rival] / medians[side];
        return {
          side,
          rival: THEIRS[rival],
          times,
          ratio,
          met: ratio >= times,
          floor: medians[rival] / (medians[`${side}Floor`] ?? medians.everyFloor),
        };
      });
  });
}

const floorOf = ({ floor }) => (floor ? ` floor ${round(floor)}×` : '');

function line(row) {
  const { name, medians } = row;
  const all = verdicts(row);
  const cell = (side) => {
    if (!medians[side]) return '';
    const own = all.filter((verdict) => verdict.side === side);
    const shown = own.find(({ met }) => !met) ?? own[0];
    if (!shown || shown.met) return round(medians[side]) + (shown ? ` (${round(shown.ratio)}×)` : '');
    return `${round(medians[side])} **(${round(shown.ratio)}×)**${floorOf(shown)}`;
  };
  const others = Object.keys(THEIRS).filter((side) => medians[side] && !COLUMNS.includes(side));
  const wanted = all.map(
    ({ side, times, rival }) =>
      `${['ws', 'app'].includes(side) || rival === 'floor' ? '' : 'MCP '}${round(times)}× ${rival}`,
  );
  const cells = [...Object.keys(OURS), ...COLUMNS].map(cell);
  return [
    name,
    ...cells,
    others.map((side) => `${THEIRS[side]} ${round(medians[side])}`).join(', '),
    [...new Set(wanted)].join('; '),
  ];
}

function figureLine({ name, value, unit, under, floor }) {
  const shown = `${round(value)} ${unit}`.trim();
  return [
    name,
    under !== undefined && value >= under ? `**${shown}**` : shown,
    ...Array(6).fill(''),
    floor ? `floor ${round(floor)}` : '',
    under === undefined ? '' : `under ${under}`,
  ];
}

export function table({ rows = [], figures = [] }, withHead = true) {
  const head = ['Case', ...Object.values(OURS), ...COLUMNS.map((side) => THEIRS[side]), 'Others', 'Target'];
  const lines = [...(withHead ? [head, head.map(() => '---')] : []), ...rows.map(line), ...figures.map(figureLine)];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function misses({ rows, figures }) {
  return [
    ...rows.flatMap((row) =>
      verdicts(row)
        .filter(({ met }) => !met)
        .map(
          ({ side, ratio, times, rival, floor }) =>
            `${row.name}, ${OURS[side]}: ${round(ratio)}× ${rival}, not ${round(times)}×${floorOf({ floor })}`,
        ),
    ),
    ...figures
      .filter(({ value, under }) => value >= under)
      .map(({ name, value, unit, under }) => `${name}: ${round(value)} ${unit}, not under ${under}`),
  ];
}

export function writeDocs(results, about) {
  const path = join(ROOT, 'docs/performance.md');
  const filled = `<!-- run -->\n\n${about}\n\n${table(results)}\n\n<!-- /run -->`;
  writeFileSync(
    path,
    readFileSync(path, 'utf8').replace(/<!-- run -->[^]*<!-- \/run -->/, () => filled),
  );
  writeFileSync(join(ROOT, 'docs/images/performance.svg'), chart(results.rows.filter(({ scale }) => scale !== 10)));
}
