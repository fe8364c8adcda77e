import { describe, expect, it } from 'vitest';
import { played, recovering } from '../night.js';
import { objects, option, RED, reviewFinding } from '../values.js';

const fixersOf = ({ attempts }) => attempts.filter(({ step }) => step === 'fix').map(({ role }) => role);
const AGAIN = objects({ repeats: true });

describe('a half-right fix', () => {
  const reviewed = (rules = {}) =>
    played({ review: [objects(), AGAIN, AGAIN] }, { rules: { maxReviews: 4, ...rules } });

  it('gets another, by another role, and that one too', () => {
    expect([fixersOf(reviewed()), reviewed().stops]).toEqual([['reviewer', 'implementer', 'reviewer'], []]);
    expect(fixersOf(reviewed({ reviewers: ['one', 'two'] }))).toEqual(['one', 'two', 'one']);
    expect(fixersOf(reviewed(recovering({ roles: { reviewer: { escalateTo: 'senior' } } })))[1]).toBe('senior');
  });

  it('is not what a new finding is: its reviewer mends that', () => {
    const mixed = {
      result: { verdict: 'request_changes', findings: [reviewFinding(), reviewFinding({ repeats: true })] },
    };
    const night = played({ review: [objects(), objects(), mixed] }, { rules: { maxReviews: 4 } });
    expect(fixersOf(night)).toEqual(['reviewer', 'reviewer', 'implementer']);
  });
});

it('reviews a commit once when every finding is deferred, and labels it unapproved', () => {
  const later = reviewFinding({ options: [option('Later', { recommended: true, defers: true })] });
  const asking = (...findings: object[]) => played({ review: [{ result: { verdict: 'request_changes', findings } }] });
  expect([asking(later).didFor(), asking(later).labels()]).toEqual([
    'start implement gate commit review answer finish deliver',
    ['unapproved'],
  ]);
  expect(asking(later, reviewFinding()).work().reviews).toHaveLength(2);
});

it('defers a nit with no recommended option', () => {
  const night = played({ review: [objects({ options: [option('Rename it')] }, 'approve')] });
  expect([night.stops, night.steps, night.labels()]).toEqual([[], ['1-1 implement', '1-1 review'], []]);
});

describe('a fix that changes nothing', () => {
  const declined = (result: object, verdict: string) =>
    played({ review: [objects({}, verdict)], fix: [{ changesNothing: true, result }] });

  it('makes no commit, and is declined with its reason, which the next review judges', () => {
    const { commits, reviews } = declined({ no_change_reason: 'It is bounded.' }, 'request_changes').work();
    expect([commits.length, reviews.map(({ unmade }) => unmade)]).toEqual([
      1,
      [{ why: 'declined', reason: 'It is bounded.' }, null],
    ]);
  });

  it('leaves a passed review standing', () => {
    const night = declined({ summary: 'No fault.', no_change_reason: ' ' }, 'comment');
    expect([night.labels(), night.work().reviews]).toMatchObject([[], [{ unmade: { reason: 'No fault.' } }]]);
    expect(played({ review: [objects()] }).work().reviews[0].unmade).toBeNull();
  });
});

describe("a nit's fix that cannot pass the gate", () => {
  const broken = (verdict: string, rules = recovering({}, { maxReworks: 1 }), gate = [{}, RED, RED]) =>
    played({ review: [objects({}, verdict)], gate }, { rules });

  it('is given up, and the work is finished as it was reviewed', () => {
    const night = broken('comment');
    expect(night.didFor()).toContain('fix gate rework gate give_up gate commit finish');
    expect([night.labels(), night.isSound, night.work()]).toMatchObject([
      [],
      true,
      { commits: { length: 1 }, reviews: [{ unmade: { why: 'given_up' } }] },
    ]);
  });

  it('is given up once only, and also when no attempt is left for it', () => {
    expect(broken('approve', undefined, [{}, RED, RED, RED]).didFor()).toContain('give_up gate climb');
    expect(broken('comment', recovering({ maxAttempts: 1 }), []).didFor()).toContain(
      'answer give_up gate commit finish',
    );
  });

  it('is not given up when the review asked for changes, the person chose it, or there is no ladder', () => {
    expect(broken('request_changes').didFor()).toContain('rework gate climb');
    expect(broken('comment', {}).stops).toEqual(['1-1 gate_failed']);
    const night = played(
      { review: [objects({ needs_human: true }, 'comment')], gate: [{}, RED] },
      { rules: recovering({}, { maxReworks: 0 }) },
    );
    const tick = { kind: 'answer_review', task: '1-1', review: 1, ticks: [{ chosen: [0], reply: '' }], problem: null };
    expect(
      night
        .reply('', { saved: [tick] })
        .run()
        .didFor(),
    ).toContain('fix gate climb');
  });

  it('is not what a failed final command is', () => {
    const night = played({ gate_final: [RED] }, { rules: recovering({}, { maxReworks: 0, hasFinalCommands: true }) });
    expect(night.didFor()).toContain('gate_final climb');
  });
});
