import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toString as textOf } from 'mdast-util-to-string';
import { expect, it } from 'vitest';
import { shippedPath } from '../../src/support/shipped.js';
import { readPage } from './pages.js';

it('quotes only words that pilot still says', () => {
  const source = ['src', 'config/report']
    .map(shippedPath)
    .flatMap((dir) => readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name)))
    .filter((path) => /\.(tsx?|js)$/.test(path))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');
  const quotations = readPage('docs/troubleshooting.md')
    .nodes.filter(({ type }) => type === 'heading')
    .flatMap((heading) => /^"(.+)"$/.exec(textOf(heading))?.[1] ?? []);
  expect(quotations).toContain('Connection lost');
  expect(quotations.filter((words) => !source.includes(words))).toEqual([]);
});
