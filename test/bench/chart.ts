const [WIDTH, LABELS, ROW, TOP] = [820, 290, 30, 62];
const [LEAST, MOST] = [1 / 8, 64];
const SERIES = [
  {
    side: 'ws',
    over: ['oa', 'dc', 'sf', 'tmux', 'opencode'],
    colour: '#2f5fdb',
    name: 'WebSocket, against the fastest peer',
  },
  { side: 'stdio', over: ['dc', 'sf'], colour: '#d98a1f', name: 'MCP stdio, against the fastest MCP peer' },
];

const x = (ratio) =>
  LABELS + ((WIDTH - LABELS - 40) * Math.log(Math.min(Math.max(ratio, LEAST), MOST) / LEAST)) / Math.log(MOST / LEAST);
const text = (left, top, words, anchor = 'start') =>
  `<text x="${left.toFixed(1)}" y="${top}" text-anchor="${anchor}">${words}</text>`;

function bars({ name, medians }, index) {
  const top = TOP + index * ROW;
  const drawn = SERIES.flatMap(({ side, over, colour }, series) => {
    const ratio = Math.min(...over.map((peer) => medians[peer] ?? Infinity)) / medians[side];
    if (!Number.isFinite(ratio)) return [];
    const [left, right] = [x(Math.min(ratio, 1)), x(Math.max(ratio, 1))];
    const y = top + 3 + series * 12;
    const bar = `<rect x="${left.toFixed(1)}" y="${y}" width="${(right - left).toFixed(1)}" height="10" fill="${colour}"/>`;
    return `${bar}<g font-size="10">${text(right + 4, y + 9, `${Number(ratio.toPrecision(2))}×`)}</g>`;
  });
  return text(LABELS - 10, top + 18, name.replaceAll('`', ''), 'end') + drawn.join('');
}

/** How many times faster Gangway was, on a logarithmic scale. A bar to the left of 1× is a case that a peer wins. */
export function chart(rows) {
  const height = TOP + rows.length * ROW + 12;
  const grid = [0.25, 0.5, 1, 2, 4, 8, 16, 32].map(
    (ratio) =>
      `<path d="M${x(ratio).toFixed(1)} ${TOP - 4}V${height - 10}" stroke="${ratio === 1 ? '#5b616e' : '#e6e8ec'}"/>${text(x(ratio), TOP - 10, `${ratio}×`, 'middle')}`,
  );
  const legend = SERIES.map(
    ({ colour, name }, index) =>
      `<rect x="${200 + index * 290}" y="12" width="10" height="10" fill="${colour}"/>${text(216 + index * 290, 21, name)}`,
  );
  const parts = ['<rect width="100%" height="100%" fill="#fff"/>', ...legend, ...grid, ...rows.map(bars)];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12" fill="#191b20">\n${parts.join('\n')}\n</svg>\n`;
}
