import { describe, expect, it } from 'vitest';
import {
  answeredFindings,
  answersTo,
  doubtAbout,
  flawOf,
  settleReview,
} from '../../../src/core/policy/review-findings.js';
import { finding, option, reviewFinding, reviewResult } from '../values.js';

const CRITERIA = ['It is short', 'It is polite', 'It is signed'];
const judged = (...met: boolean[]) =>
  met.map((each, index) => ({ number: index + 1, met: each, evidence: 'Read it.' }));

describe('a result is no review', () => {
  it('when it leaves out a criterion', () => {
    const flaw = (criteria: object[]) => flawOf(reviewResult({ criteria }), CRITERIA, { worked: 1, failed: 0 });
    expect([flaw(judged(true)), flaw(judged(true, false, true))]).toEqual([
      'The review left out these criteria: 2, 3.',
      null,
    ]);
  });

  it('when it finds nothing and every tool call failed, but is one if any worked or it objects', () => {
    const flaw = (result: object, worked: number, failed: number) =>
      flawOf(reviewResult(result), [], { worked, failed });
    expect(flaw({}, 0, 1)).toContain('every tool call');
    const reviews = [
      flaw({}, 1, 1),
      flaw({}, 0, 0),
      flaw({ verdict: 'request_changes' }, 0, 1),
      flaw({ findings: [reviewFinding()] }, 0, 1),
    ];
    expect(reviews).toEqual([null, null, null, null]);
  });
});

describe('every objection becomes a finding that can be acted on', () => {
  const settled = (result: object, asked = []) => settleReview(reviewResult(result), CRITERIA, asked);
  const ruling = (id: string, accepted: boolean) => ({ finding: id, accepted, reason: 'No reason.' });
  const byItself = ({ findings }) =>
    answersTo(findings, []).map(({ chosen }, index) => findings[index].options[chosen[0]]);

  it('an unmet criterion, whatever the verdict', () => {
    const review = settled({ criteria: judged(true, false) });
    expect(review).toMatchObject({
      verdict: 'request_changes',
      findings: [{ title: 'Not met: It is polite', detail: 'Read it.', path: '' }],
    });
    expect(byItself(review)).toMatchObject([{ text: 'Mend this', defers: false }]);
    expect(review.findings[0].options[1]).toMatchObject({ text: 'Leave it as it is', defers: true });
  });

  it('also beside another finding, so that the fix hears of it', () => {
    const findings = [reviewFinding()];
    expect(settled({ criteria: judged(false), findings })).toMatchObject({
      verdict: 'request_changes',
      findings: [...findings, { title: 'Not met: It is short' }],
    });
  });

  it('a rejected justification, which cannot be deferred', () => {
    const asked = [
      finding('a', 'suppression', 'review', { line: 3 }),
      finding('b'),
      finding('c', 'size', 'review', { path: null }),
    ];
    const review = settled(
      { criteria: judged(true), rulings: [ruling('a', false), ruling('b', true), ruling('c', false)] },
      asked,
    );
    expect(review).toMatchObject({
      verdict: 'request_changes',
      findings: [
        {
          title: 'Not justified: It changed.',
          detail: 'No reason.',
          path: 'db/schema.sql',
          line: 3,
          options: { length: 1 },
        },
        { path: '' },
      ],
    });
    expect(byItself(review)[0]).toMatchObject({ text: expect.stringContaining('Undo it'), defers: false });
  });

  it('a request for changes that names none', () => {
    expect(settled({ verdict: 'request_changes', summary: 'Too long.' }).findings).toMatchObject([
      { title: 'The reviewer asks for changes', detail: 'Too long.' },
    ]);
  });

  it('and a ruling that was not asked for counts for nothing', () => {
    const review = settled({ rulings: [ruling('a', true), ruling('z', false)] }, [finding('a'), finding('b')]);
    expect(review).toMatchObject({ verdict: 'approve', findings: [], rulings: [{ finding: 'a' }] });
  });
});

describe('a review is asked for again', () => {
  const undecided = reviewFinding({ options: [option('A'), option('B')] });
  const doubt = (result: object, hasLooked = true) => doubtAbout(reviewResult(result), hasLooked);

  it('when it passes work that it did not look at', () => {
    expect([doubt({}, false), doubt({ verdict: 'comment' }, false)]).toEqual(
      Array(2).fill(expect.stringContaining('without using a tool')),
    );
    expect([doubt({}), doubt({ verdict: 'request_changes' }, false)]).toEqual([null, null]);
  });

  it('when a finding recommends no one option, unless the choice is for the person', () => {
    expect(doubt({ findings: [reviewFinding(), undecided] })).toBe(
      'The finding "Too terse" needs exactly one recommended option.',
    );
    expect(doubt({ findings: [undecided] }, false).split('\n')).toHaveLength(2);
    expect(doubt({ findings: [{ ...undecided, needs_human: true }, reviewFinding({ options: [] })] })).toBeNull();
  });

  it.each([
    ['approve', [option('A'), option('B')], 'Leave it as it is', 3],
    ['comment', [option('A'), option('Later', { defers: true })], 'Later', 2],
    ['request_changes', [option('Later', { defers: true }), option('A'), option('B')], 'A', 3],
    ['request_changes', [option('A'), ...['B', 'C'].map((text) => option(text, { recommended: true }))], 'B', 3],
    ['request_changes', [option('Later', { defers: true })], 'Mend this', 2],
  ])('and then a finding of the verdict %s with the options %j takes "%s"', (verdict, options, text, count) => {
    const [settled] = settleReview(reviewResult({ verdict, findings: [reviewFinding({ options })] }), [], []).findings;
    expect([settled.options.filter(({ recommended }) => recommended), settled.options.length]).toMatchObject([
      [{ text }],
      count,
    ]);
  });
});

describe('the answer to a finding', () => {
  const OWN = { chosen: [0], reply: '', byPerson: false };
  const both = [option('A', { recommended: true }), option('B', { recommended: true })];

  it.each([
    ['is its recommended option', {}, undefined, OWN],
    ["is not the person's for the tick that pilot made", {}, { chosen: [0], reply: '' }, OWN],
    ["is the person's other tick", {}, { chosen: [1], reply: '' }, { chosen: [1], reply: '', byPerson: true }],
    [
      "is the person's words alone",
      { needs_human: true },
      { chosen: [], reply: 'Green' },
      { chosen: [], reply: 'Green', byPerson: true },
    ],
    ['is missing when the tick is on no option', { needs_human: true }, { chosen: [2], reply: '' }, null],
    ['is missing when two options are recommended', { options: both }, undefined, null],
  ])('%s', (_, parts, ticks, answer) => {
    expect(answersTo([reviewFinding(parts)], [ticks])).toEqual([answer]);
  });

  it.each([
    [[1], '', ['Leave'], true],
    [[1], 'So', ['Leave'], false],
    [[0, 1], '', ['Mend', 'Leave'], false],
    [[], 'So', [], false],
  ])('with the options %j and the words "%s" means %j, and defers it: %s', (chosen, reply, choices, deferred) => {
    const review = { result: reviewResult({ findings: [reviewFinding()] }), answers: [{ chosen, reply }] };
    expect(answeredFindings(review)).toMatchObject([{ choices, reply, deferred }]);
    expect(answeredFindings({ ...review, answers: null })).toEqual([]);
  });
});
