import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Capture } from '../../main/os/capture';

test('output is kept whole up to the limit, and past it by its start and end, however it arrives', async () => {
  const property = fc.property(
    fc.integer({ min: 2, max: 40 }),
    fc.array(fc.string({ maxLength: 50 })),
    (limit, chunks) => {
      const capture = new Capture(limit);
      for (const chunk of chunks) capture.add(Buffer.from(chunk));
      const all = chunks.join('');
      const half = Math.floor(limit / 2);
      const cut = `${all.slice(0, half)}\n[… ${all.length - limit} bytes left out …]\n${all.slice(half - limit)}`;
      expect([capture.truncated, String(capture.bytes())]).toEqual(all.length > limit ? [true, cut] : [false, all]);
    },
  );
  await fc.assert(property, { numRuns: 500 });
});

test('a line that the gap cuts is left out whole, unless it is very long', () => {
  const kept = (limit, text) => {
    const capture = new Capture(limit);
    capture.add(Buffer.from(text));
    return String(capture.bytes());
  };
  expect(kept(16, 'one\nKEY=secret\nKEY=secret\nlast\n')).toBe('one\n[… 23 bytes left out …]\nlast\n');
  expect(kept(20_000, `a\n${'x'.repeat(30_000)}\nz`)).toMatch(/^a\nx{9998}\n\[… 10004 bytes left out …\]\nx{9998}\nz$/);
});
