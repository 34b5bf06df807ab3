import { deepStrictEqual } from 'node:assert';

export function median(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const p99 = (samples) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length * 0.99)];

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const ROUNDS = 7;
const TURN_MS = 40;
// With fewer, one pause of this client would be a turn's median. A slow case goes without them.
const TURN_CALLS = 3;
const SLOW_TURN_MS = 400;

async function takeTurn(run, ms) {
  const turn = [];
  const startedAt = performance.now();
  while (performance.now() - startedAt < (turn.length < TURN_CALLS ? SLOW_TURN_MS : ms)) turn.push(await timed(run));
  return turn;
}

/**
 * Gives each entrant's median time in ms. An entrant is `{ run, read }`: `run` is timed, and `read` turns its result
 * into an answer, which must equal `expected`. They take turns, in an order that changes with each round.
 */
export async function race(name, entrants, expected, { rounds = ROUNDS } = {}) {
  const sides = Object.entries(entrants).filter(([, entrant]) => entrant);
  const samples = Object.fromEntries(sides.map(([side]) => [side, []]));
  const check = async (side, { run, read = (result) => result }) =>
    deepStrictEqual(await read(await run()), expected, `${name}: the answer of "${side}" is wrong`);
  for (const [side, entrant] of sides) await check(side, entrant);
  // The first two rounds warm up the compiler.
  for (let round = rounds < ROUNDS ? 0 : -2; round < rounds; round++) {
    for (const [side, { run }] of round % 2 ? sides.toReversed() : sides) {
      const turn = await takeTurn(run, TURN_MS * (round < 0 ? 4 : 1));
      if (round >= 0) samples[side].push(median(turn));
    }
  }
  if (rounds >= ROUNDS) for (const [side, entrant] of sides) await check(side, entrant);
  return Object.fromEntries(sides.map(([side]) => [side, median(samples[side])]));
}
