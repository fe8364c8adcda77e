import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stackOf } from '../../../src/core/state/queries.js';
import { isAnotherPlan, isSamePlan } from '../../../src/plan/identity/match.js';
import { parsePlan } from '../../../src/plan/parse.js';
import { desk } from './desk.js';

/** Each task is `[x] ID TITLE`, or the same without its box when that is open. */
const planOf = (...tasks: string[]) =>
  `# Tags\n\n## Tasks\n\n${tasks.map((task) => task.replace(/^(\[x\] )?(\S+) (.*)/s, (_, box, id, title) => `- ${box ?? '[ ] '}**${id}**: ${title}\n`)).join('')}`;
const asked = ({ night }) => night.stop.evidence.join('\n');
const stackIn = ({ night }) => stackOf(night.state).map(({ plan }) => `${plan.id} ${plan.title}`);

describe('a tick follows the work', () => {
  it('when a task is inserted above the one that runs, and the rest are renumbered', async () => {
    const night = await (await desk(planOf('1-1 Store tags', '1-2 List tags'))).work('1-2 review');
    night.write(planOf('[x] 1-1 Store tags', '1-2 Check names', '1-3 List tags'));
    await night.work();
    expect(night.read()).toBe(planOf('[x] 1-1 Store tags', '1-2 Check names', '[x] 1-3 List tags'));

    expect(asked(await night.open())).toMatch(/1-2_2 \(1-2 in the plan\) is new.+1-2 is now 1-3\. Each keeps its id/s);
    expect(asked(night)).not.toContain('reworded');
    await (await night.open(true)).work();
    expect(stackIn(night)).toEqual(['1-1 Store tags', '1-2 List tags', '1-2_2 Check names']);
    expect(night.read()).toBe(planOf('[x] 1-1 Store tags', '[x] 1-2 Check names', '[x] 1-3 List tags'));
  });

  it('and not the id, when a finished task is replaced', async () => {
    const night = await (await desk(planOf('1-1 Store tags', '1-2 List tags'), true)).work();
    night.write(planOf('1-1 Add a changelog', '1-2 List tags'));
    await night.open(true);
    expect(night.read()).toBe(planOf('1-1 Add a changelog', '[x] 1-2 List tags'));
    expect(stackIn(await night.work())).toEqual(['1-1 Store tags', '1-2 List tags', '1-1_2 Add a changelog']);
  });

  it.each([
    ['a typo', 'Store the tagged articels', 'Store the tagged articles'],
    ['an article', 'Store tags', 'Store the tags'],
    ['one more word', 'Store all tags', 'Store all tags safely'],
    ['a few signs', 'タグを保存する', 'タグを全て保存する'],
  ])('through a rewording by %s, once that is approved', async (_, before, after) => {
    const night = await (await desk(planOf(`1-1 ${before}`, '1-2 List them'), true)).work();
    night.write(planOf(`1-1 ${after}`, '1-2 List them'));
    await (await night.open(true)).work();
    expect([night.committed.size, night.read()]).toEqual([2, planOf(`[x] 1-1 ${after}`, '[x] 1-2 List them')]);
  });

  it('to the items that it covered, when a finished section grows', async () => {
    const section = (...items: string[]) => `## 1. Tags\n\n${items.map((item) => `- ${item}\n`).join('')}`;
    const night = await (await desk(section('[ ] 1.1 Store tags', '[ ] 1.2 List tags'), true)).work();
    night.write(section('[ ] 1.1 Store tags', '[ ] 1.2 Check names', '[ ] 1.3 List tags'));
    await night.open(true);
    expect(night.read()).toBe(section('[x] 1.1 Store tags', '[ ] 1.2 Check names', '[x] 1.3 List tags'));
    await night.work();
    expect(stackOf(night.night.state).at(-1).plan.criteria).toEqual(['1.2 Check names']);
    expect(night.read()).not.toContain('[ ]');
  });

  it('off all items of a section that is done again because one was unticked', async () => {
    const night = await (await desk('## 1. Tags\n\n- [ ] 1.1 Store tags\n- [ ] 1.2 List tags\n')).work();
    night.write(night.read().replace('[x]', '[ ]'));
    expect((await night.open(true)).night.state.tasks[0].plan.criteria).toEqual(['1.1 Store tags', '1.2 List tags']);
  });

  it('and not an open copy, when the ticked task is reworded', async () => {
    const night = await (await desk(planOf('1-1 Store all tags'))).work();
    night.write(planOf('1-1 Store all tags', '[x] 1-2 Store all tags safely'));
    expect((await night.open(true)).night.next).toEqual(['1-1_2 start']);
  });

  it('when the plan was away as the task ended, and is back', async () => {
    const plan = planOf('1-1 Store tags');
    const night = await desk(plan);
    rmSync(join(night.root, 'plan.md'));
    await (await night.work()).open();
    expect(night.said.join()).toContain('plan.md is gone, so the run goes on with it as it was accepted');
    night.write(plan);
    await night.open();
    expect([night.night.stops, night.read()]).toEqual([[], planOf('[x] 1-1 Store tags')]);
  });
});

describe('in doubt', () => {
  it.each([
    ['Test the parser', 'Test the lexer'],
    ['Store tags', 'Store tags and expose them in the API'],
    ['Move tags to notes', 'Move notes to tags'],
    ['Write migration step 1', 'Write migration step 2'],
    ['Cache the tag list', 'Never cache the tag list'],
    ['[Web] Add a login page', '[iOS] Add a login page'],
    ['Write tests\n  - Cover the parser', 'Write tests\n  - Try each button'],
  ])('whether "%s" has become "%s", pilot asks and ticks nothing', async (before, after) => {
    const night = await (await desk(planOf(`1-1 ${before}`, '1-2 List them'), true)).work();
    night.write(planOf(`1-1 ${after}`, '1-2 List them'));
    expect(asked(await night.open())).toMatch(/Is ".+" the finished task 1-1, ".+"\? If so, tick its box/);
    await night.open(true);
    expect([night.read(), night.night.next]).toEqual([planOf(`1-1 ${after}`, '[x] 1-2 List them'), ['1-1_2 start']]);
  });

  it('a tick is the answer that it is the same task', async () => {
    const night = await (await desk(planOf('1-1 Test the parser', '1-2 List them'), true)).work();
    night.write(planOf('[x] 1-1 Test the reader', '1-2 List them'));
    expect(stackIn(await (await night.open(true)).work())).toEqual(['1-1 Test the reader', '1-2 List them']);
  });

  it('a task that is reworded as it runs is not ticked, and one that was reviewed before is reviewed again', async () => {
    const night = await (await desk(planOf('1-1 Store tags', '1-2 List tags'))).work('1-1 review');
    night.write(planOf('1-1 Store tags\n  - And their colours', '1-2 List tags'));
    await night.work('1-2 finish');
    expect(night.read()).not.toContain('[x]');
    night.write(planOf('1-1 Store tags', '1-2 List tags\n  - Sorted by name'));
    expect((await night.open(true)).night.next).toEqual(['1-2 review']);
  });
});

it("shows the plan's warnings before a run goes on", async () => {
  const night = await desk(`${planOf('1-1 Store tags')}  - **Verfy**: make\n`);
  expect((await night.open()).said.join()).toMatch(/plan.md:6: .*Verfy/);
});

describe('a plan is another', () => {
  const OLD = ['1-1 Store tags', '1-2 Update the docs'];
  it.each([
    ['with nothing in common', planOf('1-1 Add a changelog'), [true, false]],
    [
      'with a new title, and only a usual task in common',
      planOf('1-1 Add a changelog', '1-2 Update the docs').replace('Tags', 'Log'),
      [true, false],
    ],
    ['but not with its title and half its tasks', planOf('1-1 Add a changelog', '1-2 Update the docs'), [false, false]],
    ['or with a new title and more tasks', planOf(...OLD, '1-3 Sort them').replace('Tags', 'Labels'), [false, true]],
    ['or with a task that may be a rewording', planOf('1-1 Store labels'), [false, false]],
  ])('%s', async (_, text, verdicts) => {
    const { state } = (await (await desk(planOf(...OLD))).work()).night;
    const plan = parsePlan(text, 'plan.md');
    expect([isAnotherPlan(plan, state), isSamePlan(plan, state)]).toEqual(verdicts);
  });

  it('once all is merged, whatever its title', async () => {
    const { night } = await (await desk(planOf(...OLD))).work();
    night.restack({ base: 'later', merged: ['1-1', '1-2'] });
    expect(isAnotherPlan(parsePlan(planOf('1-1 Add a changelog', '1-2 Update the docs'), 'plan.md'), night.state)).toBe(
      true,
    );
  });
});

describe.each([
  ['its own format', (number, box, title) => `- ${box} **1-${number}**: ${title}\n`, '# Shop\n\n## Tasks\n\n'],
  [
    'Spec Kit',
    (number, box, title) => `- ${box} T${String(number).padStart(3, '0')} ${title}\n`,
    '# Tasks: Shop\n\n## Phase 1: Setup\n\n',
  ],
  ['a bare checklist', (_, box, title) => `- ${box} ${title}\n`, '# Shop\n\n'],
])('after any edits of a plan in %s, at any point of its run', (_, lineOf, head) => {
  const THINGS = 'tags notes carts bills users prices shelves coupons refunds orders stock baskets'.split(' ');
  const KINDS = ['insert', 'delete', 'reorder', 'renumber', 'reword', 'duplicate', 'replace'];
  const moment = fc.record({
    steps: fc.nat(14),
    edits: fc.array(fc.record({ kind: fc.constantFrom(...KINDS), at: fc.nat(), to: fc.nat() }), {
      minLength: 1,
      maxLength: 3,
    }),
    isResumed: fc.boolean(),
  });

  it('a task is ticked only if its own work is in the stack, and none is committed twice', async () => {
    const seen = { ticks: 0, twins: 0 };
    const property = fc.asyncProperty(
      fc.boolean(),
      fc.array(moment, { minLength: 1, maxLength: 3 }),
      async (isTracked, moments) => {
        const unused = [...THINGS];
        let highest = 0;
        // Each title names one thing, which tells whose work it is. Titles are otherwise alike, as those of real plans are.
        const fresh = () => ({ number: ++highest, box: '[ ]', thing: unused.shift(), more: '' });
        let lines = [fresh(), fresh(), fresh()];
        const copies = new Map(lines.map(({ thing }) => [thing, 1]));
        const text = () =>
          head + lines.map(({ number, box, thing, more }) => lineOf(number, box, `Store all ${thing}${more}`)).join('');
        const night = await desk(text(), isTracked);
        const committed = () => [...night.committed.values()].join('\n');
        const worked = (thing: string) => committed().match(new RegExp(`\\[ \\].* ${thing}`, 'g'))?.length ?? 0;
        const check = () => {
          const boxes = night.read().match(/\[.\]/g);
          lines = lines.map((line, index) => ({ ...line, box: boxes[index] }));
          expect(night.read()).toBe(text());
          const inStack = stackOf(night.night.state)
            .map(({ plan }) => plan.text)
            .join('\n');
          for (const thing of THINGS) {
            const ticks = lines.filter((line) => line.thing === thing && line.box === '[x]').length;
            expect(ticks, `${thing} in\n${text()}`).toBeLessThanOrEqual(
              Math.min(worked(thing), inStack.split(thing).length - 1),
            );
            expect(worked(thing), `${thing} in\n${committed()}`).toBeLessThanOrEqual(copies.get(thing) ?? 1);
            seen.ticks += ticks;
          }
        };
        for (const { steps, edits, isResumed } of moments) {
          await night.work(steps);
          check();
          for (const { kind, at, to } of edits) {
            const [from, place] = [at % lines.length, to % lines.length];
            const line = lines[from];
            if (kind === 'insert') lines.splice(place, 0, fresh());
            if (kind === 'delete' && lines.length > 1) lines.splice(from, 1);
            if (kind === 'reorder') lines.splice(place, 0, ...lines.splice(from, 1));
            if (kind === 'renumber') lines = lines.map((each, index) => ({ ...each, number: index + 1 }));
            if (kind === 'reword') lines[from] = { ...line, more: line.more === '' ? ' safely' : '' };
            if (kind === 'replace') lines[from] = { ...fresh(), number: line.number };
            if (kind !== 'duplicate') continue;
            lines.splice(place, 0, { ...line, number: ++highest, box: '[ ]' });
            copies.set(line.thing, (copies.get(line.thing) ?? 1) + 1);
            seen.twins++;
          }
          night.write(text());
          if (isResumed) await night.open(true);
          check();
        }
        for (let round = 0; round < 2; round++) await (await (await night.work()).open(true)).work();
        check();
        const isInCommits = night.night.state.inputs.ticks === 'in_commits';
        expect(lines.filter(({ box, thing }) => (isInCommits ? worked(thing) === 0 : box === '[ ]'))).toEqual([]);
      },
    );
    await fc.assert(property, {
      seed: 20_300_216,
      numRuns: process.env.PILOT_TEST_SOAK ? 200 : 25,
      endOnFailure: true,
    });
    expect([seen.ticks > 50, seen.twins > 5]).toEqual([true, true]);
  });
});
