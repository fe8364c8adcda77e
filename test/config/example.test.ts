import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { outlineOf } from '../../src/config/issues.js';
import { parseConfig } from '../../src/config/parse.js';
import { configSchema } from '../../src/config/schema.js';
import { shippedPath } from '../../src/support/shipped.js';

const example = readFileSync(shippedPath('koryluspilot.toml.example'), 'utf8');
const uncommented = example.replace(/^# (?=\w+ = |\[\S+\]$)|^ {2}# (?=\{)/gm, '');

/** The keys of a schema that are in none of these tables. */
function missingKeys(outline, tables, prefix = '') {
  if (outline.items) return missingKeys(outline.items, tables.flat(), prefix);
  if (outline.additionalProperties) {
    return missingKeys(outline.additionalProperties, tables.flatMap(Object.values), `${prefix}*.`);
  }
  return Object.entries(outline.properties ?? {}).flatMap(([key, child]) => {
    const values = tables.map((table) => table[key]).filter((value) => value !== undefined);
    return values.length === 0 ? [prefix + key] : missingKeys(child, values, `${prefix}${key}.`);
  });
}

test('the example config loads as it is', () => {
  expect(parseConfig(example, 'example').reviewers).toEqual(['reviewer']);
});

test('the example config loads with every commented setting switched on', () => {
  const config = parseConfig(uncommented.replace(/^image = .*/m, ''), 'example');
  expect(config.protected).toMatchObject([{ name: 'db', goFuncsCalling: ['BeginTx'] }]);
});

test('the example config shows every key in its own table', () => {
  expect(missingKeys(outlineOf(configSchema), [parse(uncommented)])).toEqual([]);
  expect(missingKeys(outlineOf(configSchema), [parse(example)])).toContain('roles.*.base_url');
});
