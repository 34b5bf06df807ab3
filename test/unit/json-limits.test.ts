import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { excessIn } from '../../main/doors/json-limits';

const depthOf = (value) =>
  value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('nesting is counted as the parser would, whatever the strings hold', async () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'[]{}"\\,a') });
  const value = fc.oneof(fc.jsonValue(), fc.dictionary(tricky, fc.array(tricky)));
  const property = fc.property(value, fc.integer({ min: 124, max: 128 }), (inner, levels) => {
    const text = '['.repeat(levels) + JSON.stringify(inner) + ']'.repeat(levels);
    expect(excessIn(text) !== undefined).toBe(depthOf(JSON.parse(text)) > 128);
  });
  await fc.assert(property, { numRuns: 1000 });
});
