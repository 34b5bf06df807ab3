import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineSplitter } from '../../main/os/lines';
import { pacedUtf8 } from '../../main/os/pace';

test('lines are the same however their bytes arrive', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '\r', 'é', '\u2028', '😀') });
  const property = fc.property(text, fc.array(fc.nat(6)), (all, sizes) => {
    const lines = [];
    const take = lineSplitter((line) => lines.push(line.toString()));
    let rest = Buffer.from(all);
    for (const size of sizes) {
      take(rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    const held = take(rest);
    const expected = all.split('\n');
    expect([held, lines]).toEqual([Buffer.byteLength(expected.pop()), expected]);
  });
  await fc.assert(property, { numRuns: 500 });
});

test.each(['é', '测', '😀', '\ud83d'])(
  'a long text of %j is encoded whole, wherever a step ends',
  async (character) => {
    for (const lead of ['', 'a', 'ab', 'abc']) {
      const text = lead + character.repeat(1024 * 1024 + 1);
      expect((await pacedUtf8(text)).equals(Buffer.from(text))).toBe(true);
    }
  },
);
