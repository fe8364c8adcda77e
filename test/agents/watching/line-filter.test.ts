import { expect, test } from 'vitest';
import { lineFilter } from '../../../src/agents/watching/line-filter.js';

const LONG = 'é'.repeat(100);

test.each([1, 7, 48, 1000])('unwanted lines are dropped from chunks of %d bytes, and nothing else is', (size) => {
  const bytes = Buffer.from(`a\nnoise ${LONG}\n\n${LONG} noise\nnoise\nlast`);
  const filter = lineFilter(/^noise/);
  const kept: Buffer[] = [];
  for (let start = 0; start < bytes.length; start += size) kept.push(filter.push(bytes.subarray(start, start + size)));
  expect(Buffer.concat([...kept, filter.flush()]).toString()).toBe(`a\n\n${LONG} noise\nlast`);
});
