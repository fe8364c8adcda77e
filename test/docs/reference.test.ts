import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { REFERENCE_PAGES } from '../../scripts/reference/pages.js';
import { shippedPath } from '../../src/support/shipped.js';

const read = (path: string) => readFileSync(shippedPath(path), 'utf8');

it.each(Object.entries(REFERENCE_PAGES))('%s is current (`make schema` writes it)', (path, write) => {
  expect(read(path)).toBe(write());
});

it("has every key of the config's schema", () => {
  const keys: string[] = [];
  JSON.parse(read('config/koryluspilot.schema.json'), (name, value) => {
    if (name === 'properties') keys.push(...Object.keys(value));
    return value;
  });
  const page = read('docs/reference/config.md');
  const isListed = (key: string) => new RegExp(`^(\\| \`${key}\` |## .*[[.]${key}[\\].])`, 'm').test(page);
  expect(keys).toContain('budget_usd');
  expect(keys.filter((key) => !isListed(key))).toEqual([]);
});
