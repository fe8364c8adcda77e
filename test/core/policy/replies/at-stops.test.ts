import { describe, expect, it } from 'vitest';
import { phaseOf } from '../../../../src/core/policy/phase.js';
import { answerTo } from '../../../../src/core/policy/replies/at-stops.js';
import { effectOf } from '../../../../src/core/policy/replies/effects.js';
import { statusesOf } from '../../../../src/core/policy/replies/queued.js';
import { inputsChanged } from '../../../../src/core/policy/stops.js';
import { Night, played, stoppedFor, turnsThatStop } from '../../night.js';
import { ASKS, finding, finds, objects } from '../../values.js';

const REASONS = Object.keys(turnsThatStop(''));
const WORDS = '  Put it in pkg/__init__.py,\n\nmatch src/**/*.ts ';

describe('an answer', () => {
  it.each(REASONS)('settles %s, and none of the stops beside it', (reason) => {
    const night = stoppedFor([reason, ...REASONS]);
    const [, ...others] = night.stops;
    const own = night.state.stops.findIndex(({ task }) => task === '1-1');
    night.say(answerTo(own, { note: WORDS }));
    expect(night.stops).toEqual(others);
    const heard = reason === 'review_question' ? night.work().reviews[0].ticks[0].reply : night.state.notes[0].text;
    expect(heard).toBe(WORDS);
  });

  it('is refused as a whole once its stop has passed, and the journal keeps its text', () => {
    const night = new Night({ turns: { implement: [ASKS, ASKS] } }).run();
    night
      .say(answerTo(0))
      .run()
      .say(answerTo(0, { note: WORDS }));
    expect([night.stops, night.state.notes]).toEqual([['1-1 escalated'], []]);
    expect(statusesOf(night.state, []).at(-1)).toMatchObject({ status: 'refused', message: { note: WORDS } });
  });

  it('waives findings one by one, and goes on with the last', () => {
    const both = finds(finding('a'), finding('b'));
    const night = played({ gate: [both, both] });
    night.say(answerTo(0, { allow: ['a'], onlyWaives: true }));
    expect(night.stops).toEqual(['1-1 protected_area']);
    expect(effectOf(answerTo(0, { allow: ['c'] }), night.state)).toContain('no open finding c');
    expect(night.say(answerTo(0, { allow: ['b'], onlyWaives: true })).run().state.stack).toEqual(['1-1']);
  });

  it('with a note and no waiver has the agent undo what only the person could allow', () => {
    const guarded = finds(finding('a'));
    const night = played({ gate: [guarded, guarded] })
      .say(answerTo(0, { note: 'Leave the schema alone' }))
      .run();
    expect(night.steps).toEqual(['1-1 implement', '1-1 rework', '1-1 review']);
    expect(night.work().waived).toEqual([]);
  });

  it('lets words count over the option to leave a finding as it is', () => {
    const options = [{ text: 'Leave it as it is', recommended: true, defers: true }];
    const asked = () => played({ review: [objects({ needs_human: true, options })] });
    const stepsAfter = (reply: string) =>
      asked()
        .say(answerTo(0, { ticks: [{ chosen: [0], reply }] }))
        .run().steps;
    expect(stepsAfter('no, change it')).toContain('1-1 fix');
    expect(stepsAfter('')).not.toContain('1-1 fix');
    expect(effectOf(answerTo(0), asked().state)).toContain('has no answer');
    expect(
      asked()
        .say(answerTo(0, { approve: true }))
        .work().reviews[0].ticks,
    ).toEqual([{ chosen: [0], reply: '' }]);
  });

  it("ends the person's own task only with a yes", () => {
    const night = new Night({ tasks: [{ forPerson: true }, '+Move in'] }).run();
    expect(effectOf(answerTo(0), night.state)).toContain('-approve');
    expect(night.say(answerTo(0, { approve: true })).run().state.stack).toEqual(['1-2']);
  });

  it('confirms the edits that its stop shows, and leaves the stop to whoever reads the files', () => {
    const night = new Night().record([{ type: 'stopped', stop: inputsChanged('plan_changed', 'plan.md', '+more') }]);
    night.say(answerTo(0, { approve: true }));
    expect([night.stops, night.state.confirmedEdits]).toEqual([['run plan_changed'], ['+more']]);
  });
});

it('gives up unfinished work only at the stop that the person saw', () => {
  const drop = { kind: 'drop', task: '1-1', redos: 0, note: '', stop: 0 };
  expect(stoppedFor(['gate_failed']).say(drop).run().statuses).toEqual(['dropped']);
  expect(effectOf(drop, stoppedFor(['gate_failed']).say(answerTo(0)).state)).toContain('Stop 1 no longer waits');
});

it('tells of each reply in the inbox whether a run will take it', () => {
  const night = stoppedFor(['escalated']);
  const queued = ['Blue', 'Green'].map((note) => ({ id: note, message: answerTo(0, { note }) }));
  expect(statusesOf(night.state, queued).map(({ status }) => status)).toEqual(['queued', 'refused']);
});

describe('a run that waits', () => {
  it('decides nothing by being started again, but tries again what only failed', () => {
    const night = stoppedFor(['escalated', 'review_question', 'review_limit', 'timeout']).restart({ waits: true });
    expect(night.reply().stops.sort()).toEqual(['1-1 escalated', '1-2 review_question', '1-3 review_limit']);
  });

  it('is stopped while it lives, and interrupted once it is killed', () => {
    const { state } = stoppedFor(['escalated'], { mode: { waits: true } });
    expect([phaseOf(state, true, 0), phaseOf(state, false, 0)]).toEqual(['stopped', 'interrupted']);
  });
});

it('calls a run interrupted that was killed at work while a stop was open', () => {
  const night = new Night({ tasks: ['One', 'Two'], turns: { '1-1 implement': [ASKS] } }).run('1-2 review');
  expect([night.stops, night.phase]).toEqual([['1-1 escalated'], 'interrupted']);
});
