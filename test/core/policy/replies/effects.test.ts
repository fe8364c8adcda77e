import { describe, expect, it } from 'vitest';
import { effectOf, inputsVersion } from '../../../../src/core/policy/replies/effects.js';
import { inputsChanged } from '../../../../src/core/policy/stops.js';
import { labelsOf } from '../../../../src/core/state/queries.js';
import { Night, played, stoppedFor, turnsThatStop } from '../../night.js';
import { ASKS, finding, objects, planTask, verdict } from '../../values.js';

const REASONS = Object.keys(turnsThatStop(''));
const notesOf = (night: Night) => night.state.notes.map(({ task, text }) => `${task} ${text}`);

describe("a stop's printed command", () => {
  it.each(REASONS)('clears %s, and none of the stops beside it', (reason) => {
    const night = stoppedFor([reason, ...REASONS]);
    const [own, ...others] = night.stops;
    expect(night.stops).toEqual([reason, ...REASONS].map((each, index) => `1-${index + 1} ${each}`));
    night.reply(`${night.commandFor(own)} -note=Mine`);
    expect(night.stops).toEqual(others);
    expect(notesOf(night)).toEqual(['1-1 Mine']);
    expect(
      night.state.tasks.slice(1).flatMap(({ work }) => [...work.waived, ...(work.unapproved ? [true] : [])]),
    ).toEqual([]);
  });

  it('names its stop only when another is open', () => {
    expect(stoppedFor(['review_limit']).commandFor('1-1 review_limit')).toBe('pilot run plan.md -approve');
    expect(stoppedFor(['timeout', 'protected_area']).commandFor('1-2 protected_area')).toBe(
      'pilot run plan.md -allow=f1-2 -stop=2',
    );
  });

  it('does nothing to a later stop of the same task, and the note is not given to it', () => {
    const night = new Night({ turns: { implement: [ASKS, ASKS] } }).run();
    night.reply('-stop=1').run().reply('-stop=1 -note=Late');
    expect([night.stops, notesOf(night)]).toEqual([['1-1 escalated'], []]);
    expect(() => night.reply('-stop=3')).toThrow('no stop 3');
  });

  it('approves an edit, and leaves every task where it stands', () => {
    const night = stoppedFor(REASONS);
    const before = night.stops;
    night.record([{ type: 'stopped', stop: inputsChanged('config_changed', 'config', '') }]);
    night.reply(night.commandFor('run config_changed'), { edits: night.editOf() });
    expect([night.stops, night.state.inputs.configText]).toEqual([before, 'edited']);
  });
});

describe('flags that name no stop', () => {
  const THREE = ['escalated', 'protected_area', 'review_limit'];

  it.each([
    ['', []],
    ['-allow=f1-2', ['1-1 escalated', '1-3 review_limit']],
    ['-approve', ['1-1 escalated', '1-2 protected_area']],
    ['-approve -allow=f1-2', ['1-1 escalated']],
  ])('"%s" leave %j', (words, left) => {
    expect(stoppedFor(THREE).reply(words).stops).toEqual(left);
  });

  it('refuse a finding that is not open, and name those that are', () => {
    expect(() => stoppedFor(THREE).reply('-allow=nope')).toThrow(
      expect.objectContaining({ cure: 'These can be waived: f1-2.' }),
    );
  });

  it('resume a task again with a waiver that it has already', () => {
    const turns = { gate: [{ findings: [finding('f')] }, { fails: true }, { fails: true }] };
    const night = new Night({ turns }).run().reply('-allow=f').run();
    expect(night.stops).toEqual(['1-1 gate_failed']);
    expect(night.reply('-allow=f').run().state.stack).toEqual(['1-1']);
  });

  it('give -approve to an edit, and not also to a question or to reviews that ran out', () => {
    const night = stoppedFor([...THREE, 'timeout']);
    night.edit();
    expect(night.stops).toEqual(['1-1 escalated', '1-3 review_limit']);
    expect(night.work('1-3').unapproved).toBe(false);
  });

  it('go on with more reviews when the approved edit allows more', () => {
    const night = stoppedFor(['review_limit']);
    night.edit({ rules: { maxReviews: 3 } }).run();
    expect([night.work('1-1').reviews.length, labelsOf(night.work('1-1'))]).toEqual([3, []]);
  });

  it('resume nothing while an edit waits', () => {
    const night = stoppedFor(['escalated']);
    expect(night.reply('', { edits: night.editOf() }).stops).toEqual(['1-1 escalated']);
    expect(night.state.inputs.configText).toBe('');
  });

  it('finish a task as unapproved at its review limit, or give it as many reviews again', () => {
    const approved = stoppedFor(['review_limit']).reply('-approve').run();
    expect(labelsOf(approved.work('1-1'))).toEqual(['unapproved', 'unreviewed']);
    const resumed = new Night({ turns: { review: Array(4).fill(objects()) } }).run().reply().run();
    expect([resumed.stops, resumed.work('1-1').reviews.length]).toEqual([['1-1 review_limit'], 4]);
  });

  it('grant a spent budget again, but not along with an edit', () => {
    const spent = () => new Night({ rules: { budgetUsd: 5 }, turns: { implement: [{ costUsd: 6 }] } }).run();
    expect(spent().reply().run().stops).toEqual(['1-1 budget']);
    expect(spent().reply('-approve').run().stops).toEqual([]);
    expect(spent().edit().run().stops).toEqual(['1-1 budget']);
  });

  it('say yes to what --keep-going went past, one by one', () => {
    const night = stoppedFor(['escalated', 'protected_area', 'review_question'], { mode: { keepGoing: true } });
    expect([night.state.stack.length, night.stops.length]).toEqual([3, 3]);
    expect(night.reply(night.commandFor('1-3 review_question')).stops).toEqual(['1-1 escalated', '1-2 protected_area']);
    expect(night.reply('-allow=f1-2').stops).toEqual(['1-1 escalated']);
    expect(night.reply('-approve').stops).toEqual([]);
  });
});

describe('what the person has saved', () => {
  const ticked = (ticks: object[], problem = null) => ({
    kind: 'answer_review',
    task: '1-1',
    review: 1,
    ticks,
    problem,
  });

  it('lets its own task go on beside the one that the flags name', () => {
    const night = stoppedFor(['review_question', 'escalated', 'timeout', 'gate_failed']);
    const saved = [ticked([{ chosen: [1], reply: '' }]), { kind: 'note', stop: 1, text: 'Keep them' }];
    expect(night.reply('-stop=3', { saved }).stops).toEqual(['1-4 gate_failed']);
    expect(notesOf(night)).toEqual(['1-2 Keep them']);
    expect(night.run().work('1-1').reviews[0].answers).toEqual([{ chosen: [1], reply: '', byPerson: true }]);
  });

  it('stops only its own task when the review file cannot be read, even under --keep-going', () => {
    const night = stoppedFor(['review_question', 'timeout']);
    night.record([{ type: 'run_resumed', planPath: 'plan.md', script: null, mode: { jobs: 2, keepGoing: true } }]);
    night.reply('', { saved: [ticked([], 'It has two lists.')] }).run();
    expect([night.stops, night.state.stack]).toEqual([['1-1 review_question'], ['1-2']]);
    expect(night.state.stops.at(-1).evidence[0]).toBe('It has two lists.');
  });

  it("ends a person's task with its tick", () => {
    const night = new Night({ tasks: [{ forPerson: true }, '+Move in'] }).run();
    expect(night.reply().run().stops).toEqual(['1-1 human_task']);
    const tick = { kind: 'tick', task: { ...night.state.inputs.tasks[0], done: true } };
    expect(night.reply('-stop=1', { saved: [tick] }).run().state.stack).toEqual(['1-2']);
  });

  it('redoes the work that it saw, once', () => {
    const redo = { kind: 'redo', task: '1-1', redos: 0, note: 'Shorter' };
    const night = new Night({ tasks: ['One', 'Two'] }).run().say(redo, redo).run().say(redo).run();
    expect(night.steps.filter((step) => step === '1-1 implement')).toHaveLength(2);
    expect(night.attempts.findLast(({ step }) => step === 'implement').notes).toEqual([
      { task: '1-1', text: 'Shorter' },
    ]);
    expect(night.say({ ...redo, kind: 'drop', redos: 1 }).run().state.stack).toEqual(['1-2']);
  });

  it.each([
    ['ok', '', 'verified'],
    ['ng', '', 'feedback'],
    ['ok', 'But faster', 'feedback'],
    ['', 'Half done', undefined],
  ])('with an item that is "%s" and the comment "%s" is the verdict %s', (status, comment, outcome) => {
    const items = [{ id: 'a', number: 1, title: 'A', subject: '', status, comment: '' }];
    const verdict = { kind: 'verdict', version: 1, items, comment };
    const { verdicts } = new Night().run().say({ ...verdict, version: 2 }, verdict, verdict).state;
    expect(verdicts.map((each) => each.outcome)).toEqual(outcome === undefined ? [] : [outcome]);
  });

  it.each([
    [ticked([]), 'Review 1 of task 1-1 no longer waits for answers.'],
    [{ ...ticked([]), task: '1-2', review: 2 }, 'Review 2 of task 1-2 no longer waits for answers.'],
    [{ ...ticked([]), task: '1-3' }, 'Review 1 of task 1-3 no longer'],
    [{ ...ticked([]), task: '9-9' }, 'Review 1 of task 9-9 no longer'],
    [{ kind: 'confirm', carried: 0 }, 'Stop c1 no longer waits'],
    [{ kind: 'waive', task: '9-9', finding: finding('f') }, 'Task 9-9 has no work'],
    [{ kind: 'tick', task: planTask('9-9') }, 'The plan has no task 9-9'],
    [{ kind: 'approve_edits', replaces: inputsVersion({ planText: 'older' }) }, 'Other edits have been approved'],
    [{ kind: 'redo', task: '1-2', redos: 0, note: '' }, 'Task 1-2 is unfinished'],
    [{ kind: 'redo', task: '1-1', redos: 1, note: '' }, 'task 1-1 that you saw is no longer on the stack'],
    [{ kind: 'redo', task: '1-1', redos: 0, note: '' }, 'Task 1-1 is already leaving'],
    [verdict('ok'), 'Report 1 no longer waits'],
  ])('is refused when what it names has moved on (case %#)', (message, reason) => {
    const night = played({ '1-2 review': [objects({ needs_human: true })] }, { tasks: ['One', 'Two', '+Three'] });
    night.say({ kind: 'drop', task: '1-1', redos: 0, note: '' });
    expect(effectOf(message, night.state)).toContain(reason);
  });

  it('is a verdict only when every item has an answer, and feedback when any is NG', () => {
    const judged = (...statuses: string[]) =>
      effectOf(verdict('', { items: statuses.map((status) => ({ status })), comment: ' ' }), played().state);
    expect(judged('ng', '')).toBe('Some items of report 1 have no answer yet.');
    expect([judged('ok', 'ng'), judged('ok', 'ok')].map(([event]) => event.verdict.outcome)).toEqual([
      'feedback',
      'verified',
    ]);
  });

  it('takes several tasks off the stack at once', () => {
    const drops = ['1-1', '1-2'].map((task) => ({ kind: 'drop', task, redos: 0, note: '' }));
    expect(
      played({}, { tasks: ['One', 'Two', 'Three'] })
        .say(...drops)
        .run().state.stack,
    ).toEqual(['1-3']);
  });
});
