import { describe, expect, it } from 'vitest';
import { reviewerFor } from '../../../src/core/policy/review-rotation.js';
import { Night, played } from '../night.js';
import { ASKS, finding, finds, objects, option, RED, reviewFinding } from '../values.js';

const roles = ({ attempts }: Night) => attempts.map(({ step, role }) => `${step} ${role}`);

it('a task is implemented, gated, committed, reviewed and delivered on a branch of its own', () => {
  const night = played();
  expect(night.didFor()).toBe('start implement gate commit review finish deliver');
  expect([night.work().branch, night.labels(), night.phase]).toEqual(['plan-1-1', [], 'awaiting_check']);
  expect(night.attempts.map(({ commit }) => commit)).toEqual(['base', night.work().commits[0]]);
});

describe('reviews', () => {
  it('rotate, each reviewer makes its own fixes, and the last fix is labelled unreviewed', () => {
    const night = played(
      { review: [objects(), objects({}, 'comment')] },
      { rules: { reviewers: ['first', 'second'] } },
    );
    expect(roles(night)).toEqual(['implement implementer', 'review first', 'fix first', 'review second', 'fix second']);
    expect([night.work().commits.length, night.labels()]).toEqual([3, ['unreviewed']]);
  });

  it('go round the list again, and need a list', () => {
    expect([1, 2, 3].map((number) => reviewerFor(['a', 'b'], number))).toEqual(['a', 'b', 'a']);
    expect(() => reviewerFor([], 1)).toThrow('no reviewers');
  });

  it("each start a conversation, in which that reviewer's fix goes on", () => {
    const night = played({ review: [objects()] });
    const first = night.work().attempts[1].conversation;
    expect(night.attempts.map(({ conversation }) => conversation)).toEqual([null, null, first, null]);
  });

  it('are followed by a fix only if some finding is not deferred', () => {
    const later = reviewFinding({ options: [option('Later', { recommended: true, defers: true })] });
    const steps = (...findings: object[]) => played({ review: [{ result: { findings } }] }).didFor();
    expect(steps(later)).toContain('review answer finish');
    expect(steps(later, reviewFinding())).toContain('review answer fix gate commit finish');
  });

  it('keep their count through a stop for something else', () => {
    const night = played({ review: [objects(), ASKS, objects(), objects()] }).resume();
    expect([night.stops, night.work().reviews.length, night.labels()]).toEqual([['1-1 review_limit'], 2, []]);
  });

  it('keep their count through a finding of the gate', () => {
    const night = played({ gate: [{}, finds(finding('a', 'secret'))], review: [objects(), objects()] });
    expect(night.resume().stops).toEqual(['1-1 review_limit']);
  });

  it('are not ended by -approve at a stop for something else', () => {
    expect(
      played({ review: [objects(), ASKS] })
        .reply('-approve')
        .run()
        .labels(),
    ).toEqual([]);
  });
});

describe('a justification', () => {
  const kept = finds(finding('a', 'suppression', 'review', { justification: 'In a hurry.' }));
  const ruled = (accepted: boolean) => ({ result: { rulings: [{ finding: 'a', accepted, reason: 'Well.' }] } });

  it('that the reviewer accepts lets the task finish', () => {
    expect(played({ gate: [kept], review: [ruled(true)] }).didFor()).toContain('commit review finish');
  });

  it('that the reviewer rejects is undone, whatever the verdict says', () => {
    const night = played({ gate: [kept], review: [{}, ruled(false)] });
    expect(night.stops).toEqual(['1-1 gate_finding']);
    expect(night.reply().run().didFor()).toBe('collect review answer fix gate commit review finish deliver');
  });

  it('that comes with the last fix gets a review of its own, unless none is left', () => {
    const turns = { gate: [{}, kept], review: [objects({}, 'comment'), ruled(true)] };
    expect(played(turns).didFor()).toContain('fix gate commit review finish');
    expect(played(turns, { rules: { maxReviews: 1 } }).didFor()).toContain('fix gate commit stop');
  });

  it('that was rejected still stops a task whose reviews the person has ended', () => {
    const night = new Night({ turns: { gate: [kept], review: [ruled(false)] }, rules: { maxReviews: 1 } }).run(
      '1-1 answer',
    );
    night.record([{ type: 'review_answered', task: '1-1', answers: [] }]).run();
    expect(night.resume().stop).toMatchObject({ reason: 'gate_finding', findings: [{ id: 'a' }] });
  });
});

describe('final commands', () => {
  const rules = { hasFinalCommands: true };

  it("run at the plan's end, and their failure goes back to an agent", () => {
    const night = played({ gate_final: [RED] }, { tasks: ['One', 'Two'], rules });
    expect(night.didFor('1-1')).toContain('review finish');
    expect(night.didFor('1-2')).toContain('review gate_final rework gate commit gate_final finish');
  });

  it("do not wait for a person's task", () => {
    expect(played({}, { tasks: ['One', { forPerson: true }], rules }).didFor()).toContain('gate_final finish');
  });

  it('run again when their stop is resumed, without the gate before them', () => {
    const night = played({ gate_final: [RED] }, { rules: { ...rules, maxReworks: 0 } });
    expect(night.resume().didFor()).toBe('collect gate_final finish deliver');
  });

  it("do not hide that the task's own gate left files unverified", () => {
    expect(played({ gate: [{ unverified: ['a.rb'] }] }, { rules }).labels()).toEqual(['unverified']);
  });
});
