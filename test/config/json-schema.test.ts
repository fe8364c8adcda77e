import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { configJsonSchema } from '../../src/config/json-schema.js';
import { shippedPath } from '../../src/support/shipped.js';

test('the shipped JSON Schema is current (`make schema` writes it)', () => {
  expect(readFileSync(shippedPath('config/koryluspilot.schema.json'), 'utf8')).toBe(configJsonSchema());
});
