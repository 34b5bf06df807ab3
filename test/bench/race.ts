import { deepStrictEqual } from 'node:assert';

export const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];
export const p99 = (samples) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length * 0.99)];

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const ROUNDS = 7;
const TURN_MS = 40;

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
      const turn = [];
      for (const end = performance.now() + TURN_MS * (round < 0 ? 4 : 1); performance.now() < end;)
        turn.push(await timed(run));
      if (round >= 0) samples[side].push(median(turn));
    }
  }
  if (rounds >= ROUNDS) for (const [side, entrant] of sides) await check(side, entrant);
  return Object.fromEntries(sides.map(([side]) => [side, median(samples[side])]));
}
