import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatAmount, parseAmount } from '../src/money.js';

test('an amount is read as cents', () => {
  assert.deepEqual(['12', '12.5', '0.07'].map(parseAmount), [1200, 1250, 7]);
});

test('an amount is printed with two decimals', () => {
  assert.equal(formatAmount(1250), '12.50');
});
