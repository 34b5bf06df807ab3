import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalHost, isPrivateAddress } from '../../main/core/network/address';

test.each([
  ['Example.COM.', 'example.com'],
  ['bücher.example', 'xn--bcher-kva.example'],
  ['0x7f.1', '127.0.0.1'],
  ['[::ffff:7f00:1]', '127.0.0.1'],
  ['[0:0::1]', '::1'],
  ['a.example:80', undefined],
  ['a.example/path', undefined],
  ['--flood', undefined],
  ['\uFF0Dflood', undefined],
])('the host %s is spelled %s', (named, expected) => {
  expect(canonicalHost(named)).toBe(expected);
});

test('a canonical host is stable, and never looks like an option', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.domain(), fc.ipV4Extended(), fc.ipV6(), fc.string()), (named) => {
      const host = canonicalHost(named);
      if (host === undefined) return;
      expect(canonicalHost(host)).toBe(host);
      expect(host).not.toMatch(/^-/);
    }),
    { numRuns: 1000 },
  );
});

test('only ordinary internet addresses are public', () => {
  const addresses = ['10.1.2.3', '172.16.0.1', '100.64.0.1', '0.0.0.0', 'fe80::1', 'fd00::1', '::ffff:192.168.0.1'];
  expect(addresses.filter((address) => !isPrivateAddress(address))).toEqual([]);
  expect(['93.184.216.34', '2606:2800:220:1::1'].filter(isPrivateAddress)).toEqual([]);
});
