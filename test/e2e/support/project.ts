/** A small Node project with one bug, which its test catches. */
export const PROJECT = {
  'package.json': JSON.stringify({ name: 'storefront', type: 'module', scripts: { test: 'node --test' } }),
  'src/cart.js': [
    'export function total(items) {',
    '  return items.reduce((sum, item) => sum + item.price, 0);',
    '}',
    '',
  ].join('\n'),
  'test/cart.test.js': [
    "import assert from 'node:assert';",
    "import test from 'node:test';",
    "import { total } from '../src/cart.js';",
    "test('counts each unit', () => assert.equal(total([{ price: 3, quantity: 2 }]), 6));",
    '',
  ].join('\n'),
};

export const FIX = {
  path: 'src/cart.js',
  edits: [{ oldText: 'sum + item.price', newText: 'sum + item.price * item.quantity' }],
};
