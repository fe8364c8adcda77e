import { describe, expect, it } from 'vitest';
import { finalFindings, mendOf } from '../../../src/core/state/final-review.js';
import { gatedWith, listedTasks } from '../../../src/core/state/queries.js';
import { played, recovering } from '../night.js';
import { ASKS, finding, finds, objects, option, planTask, RED, reviewFinding } from '../values.js';

const LOOSE = reviewFinding({ title: 'Never wired in', detail: 'No route.' });
const OWN_CHOICE = reviewFinding({ title: 'Which colour?', needs_human: true });
const LATER = reviewFinding({ title: 'Rename', options: [option('Later', { recommended: true, defers: true })] });
const reviewed = (findings: object[], turns = {}, mode = {}) =>
  played(
    { final_review: [{ result: { findings } }], ...turns },
    { tasks: ['One', 'Two'], rules: recovering({}, { finalReview: true, maxReworks: 1 }), mode },
  );
const left = ({ state }) => finalFindings(state).map(({ title }) => title);

describe("the final review's findings", () => {
  it('are mended on a branch of their own, gated and reviewed, with no second final review', () => {
    const night = reviewed([OWN_CHOICE, LOOSE, LATER]);
    expect([night.didFor('final-1'), night.didFor('run')]).toEqual([
      'add_mend start fix gate commit review finish deliver',
      'gate_base final_review close_review report',
    ]);
    expect([night.state.stack, night.isSound, left(night)]).toEqual([
      ['1-1', '1-2', 'final-1'],
      true,
      ['Which colour?', 'Rename'],
    ]);
    const mend = mendOf(night.state);
    expect(mend.plan).toMatchObject({
      text: expect.stringMatching(/\n\n- Never wired in: No route. \(Mend\)$/),
      criteria: [expect.stringContaining('Never wired in')],
    });
    expect([mend, night.state.tasks[0]].map((task) => gatedWith(task, night.state).length)).toEqual([4, 1]);
  });

  it('are left alone when each is for the person or deferred', () => {
    expect(reviewed([OWN_CHOICE, LATER]).state.tasks).toHaveLength(2);
  });

  it.each([
    ['cannot pass the gate', { 'final-1 gate': [RED, RED] }, 'No rework is left'],
    ['touches a protected area', { 'final-1 gate': [finds(finding('a'))] }, 'protected area'],
    ['is not passed by its reviews', { 'final-1 review': [objects(), objects()] }, 'still asked for changes'],
    ['has a question', { fix: [ASKS] }, 'needs your decision'],
    [
      'is declined',
      {
        fix: [{ result: { no_change_reason: 'It is wired.' } }],
        'final-1 gate': [finds(finding('a', 'empty_change', 'review'))],
      },
      'declined to change anything: It is wired.',
    ],
    ['changes nothing', { 'final-1 gate': [finds(finding('a', 'empty_change', 'review'))] }, 'anything: Done.'],
  ])('are left to the person, with no stop, when the mend %s', (_, turns, reason) => {
    const night = reviewed([LOOSE], turns, { keepGoing: true });
    expect([night.phase, night.state.stack, left(night), listedTasks(night.state).length]).toEqual([
      'awaiting_check',
      ['1-1', '1-2'],
      ['Never wired in'],
      2,
    ]);
    expect([mendOf(night.state).origin.givenUp, night.work('final-1')]).toMatchObject([
      expect.stringContaining(reason),
      { rungs: [], lane: null },
    ]);
  });

  it('get a new mend after more work, and the old one stays as a task like any other', () => {
    const night = reviewed([LOOSE]).script({ final_review: [{ result: { findings: [LOOSE] } }] });
    night.edit({ tasks: ['1-1', '1-2', '1-3'].map((id) => planTask(id)) }).run();
    expect(night.state.stack).toEqual(['1-1', '1-2', 'final-1', '1-3', 'final-2']);
    expect(
      night
        .script({ 'final-1 gate': [RED, RED] })
        .restack({ base: 'newer' })
        .run().stops,
    ).toEqual(['final-1 gate_failed']);
  });

  it('are shown again when the person drops the mend', () => {
    const night = reviewed([LOOSE])
      .restack({ dropped: ['final-1'] })
      .run();
    expect([night.state.stack, left(night)]).toEqual([['1-1', '1-2'], ['Never wired in']]);
  });
});
