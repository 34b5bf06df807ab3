interface Parser {
  registerCsiHandler(id: { final: string }, handle: (params: (number | number[])[]) => boolean): unknown;
}

// Twice the widest terminal.
const MAX_COUNT = 1000;
// Repeat a character, insert or delete lines, scroll, and move by tabs.
const COUNTED = 'bLMSTIZ';

/** xterm.js does these one step at a time, so a dozen bytes of output could hold it up for an hour. */
export function ignoreHugeCounts(parser: Parser): void {
  for (const final of COUNTED) parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_COUNT);
}
