import { expect, it } from 'vitest';
import { deliveredBranches } from '../../../src/core/state/branches.js';
import { tipOf } from '../../../src/core/state/queries.js';
import { Night, played } from '../night.js';
import { ASKS } from '../values.js';

const names = ({ state }: Night) => deliveredBranches(state).map(({ branch, task }) => `${branch} ${task}`);

it("pilot's branches are the base, the stack, and the wip branch of a task while it is stopped", () => {
  const night = played({ '1-2 implement': [ASKS] }, { tasks: ['One', '+Two'] });
  expect(names(night)).toEqual(['plan-base null', 'plan-1-1 1-1', 'plan-1-2-wip 1-2']);
  expect(
    deliveredBranches(night.state)
      .slice(0, 2)
      .map(({ commit }) => commit),
  ).toEqual(['base', tipOf(night.work())]);
  expect(names(night.reply())).toEqual(['plan-base null', 'plan-1-1 1-1']);
});

it('a branch counts only from its delivery until it is merged, and the base is where it was put last', () => {
  const night = new Night().run('1-1 deliver');
  expect(names(night)).toEqual([]);
  expect(deliveredBranches(night.run().restack({ base: 'newer' }).run().state)[0].commit).toBe('newer');
  expect(names(night.restack({ base: 'newest', merged: ['1-1'] }))).toEqual([]);
});

it("an OpenSpec change's archive is one too", () => {
  const archived = { type: 'spec_archived', on: 'top', branch: { branch: 'plan-archive', commit: 'c' }, problems: [] };
  expect(names(played().record([archived])).at(-1)).toBe('plan-archive null');
});
