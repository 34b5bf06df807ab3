import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../main/core/secrets';
import { clip } from '../../shared/model/text';

test('clipping gives what masking all of the text first would, even where values overlap', () => {
  const text = (limits) => fc.string({ unit: fc.constantFrom('a', 'b'), ...limits });
  const values = fc.array(text({ minLength: 1, maxLength: 30, size: 'max' }), { maxLength: 4 });
  const property = fc.property(
    values,
    fc.array(fc.oneof(text(), fc.nat(3)), { size: 'medium' }),
    fc.integer({ min: 1, max: 80 }),
    (known, parts, length) => {
      const secrets = new Secrets();
      known.forEach((value, index) => secrets.add(String(index), value));
      const whole = parts.map((part) => (typeof part === 'string' ? part : (known[part] ?? ''))).join('');
      expect(secrets.clip(whole, length)).toBe(clip(secrets.maskText(whole), length));
    },
  );
  fc.assert(property, { numRuns: 3000 });
});
