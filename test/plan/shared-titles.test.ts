import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isAtLeast, type Likeness, likenessOf } from '../../src/plan/identity/likeness.js';
import { countAgreeing, hasAlike } from '../../src/plan/identity/shared-titles.js';

const word = fc.constantFrom('note', 'notes', 'parser', 'parsre', 'add', 'test', 'not', '1', '2');
const titles = fc.array(fc.array(word, { minLength: 1, maxLength: 7 }), { maxLength: 8 });

it('finds what comparing every pair of titles would', () => {
  fc.assert(
    fc.property(titles, titles, (before, after) => {
      const count = (least: Likeness) =>
        before.filter((old) => after.some((now) => isAtLeast(likenessOf(old, now), least))).length;
      expect([countAgreeing(before, after), hasAlike(before, after)]).toEqual([count('agrees'), count('alike') > 0]);
    }),
    { numRuns: 1000 },
  );
});
