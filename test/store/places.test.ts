import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { planNameOf } from '../../src/store/places.js';

it.each([
  ['docs/plans/tags.md', 'tags'],
  ['specs/001-tags/tasks.md', '001-tags'],
  ['tasks.md', 'tasks'],
  ['-My plan (v1..2).md', 'My-plan-v1.2'],
  ['タグ 機能.md', 'タグ-機能'],
  ['....md', 'plan'],
  ['.taskmaster/tasks/tasks.json', 'taskmaster'],
  ['features/tags/prd.json', 'tags'],
  ['prd.json', 'prd'],
  ['docs/prd.md', 'prd'],
])('names %s "%s"', (path, name) => expect(planNameOf(path)).toBe(name));

it('gives any file a name that git takes in a branch', () => {
  const pieces = fc.constantFrom('.', '..', '.lock', '@{', '-', ' ', '~', '\\', '\n', '*', 'a', '語');
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const branch = `${planNameOf(`${parts.join('')}.md`)}-1-1`;
      expect(execaSync('git', ['check-ref-format', '--branch', branch]).stdout).toBe(branch);
    }),
    { seed: 7, numRuns: 60 },
  );
});
