import { describe, expect, it } from 'vitest';
import { readinessOf, sooner, wantsFallback } from '../../../src/core/policy/admission.js';
import { decide } from '../../../src/core/policy/decide.js';
import { givenTo, waitAfter } from '../../../src/core/policy/retry.js';
import { Night, played } from '../night.js';
import { ASKS, CRASH, failing, finding, HOUR, MINUTE, objects, RED, SECOND } from '../values.js';

const tried = (...implement: object[]) => new Night({ turns: { implement } }).run();
const backOffs = ({ attempts }: Night) =>
  attempts.flatMap(({ notBefore }, index) => (notBefore === null ? [] : notBefore - attempts[index - 1].at));

describe('a failed attempt', () => {
  it.each([
    ['other', 3, 'agent_failed'],
    ['lost_conversation', 3, 'agent_failed'],
    ['refusal', 2, 'agent_failed'],
    ['balance', 1, 'agent_failed'],
    ['no_result', 3, 'agent_failed'],
    ['idle', 3, 'timeout'],
    ['usage_limit', 8, 'agent_failed'],
    ['auth', 1, 'auth'],
    ['bad_model', 1, 'agent_failed'],
    ['timeout', 1, 'timeout'],
    ['watch', 1, 'gate_finding'],
  ])('with %s is made %d times, stops as %s, and goes on when resumed', (cause, count, reason) => {
    const night = tried(...Array(count).fill(failing(cause)));
    expect([night.attempts.length, night.stops]).toEqual([count, [`1-1 ${reason}`]]);
    expect(night.reply(night.commandFor(`1-1 ${reason}`)).run().state.stack).toEqual(['1-1']);
  });

  it('is tried again after a doubling wait, on its files, once in its conversation and then in a new one', () => {
    const night = tried(failing('no_result'), failing('no_result'));
    const [first, second, third, review] = night.attempts;
    expect(backOffs(night)).toEqual([SECOND, 2 * SECOND]);
    expect([first.conversation, third.conversation, review.conversation]).toEqual([null, null, null]);
    expect([first.commit, second.commit, second.conversation]).toEqual([
      'base',
      expect.stringMatching(/^pin/),
      expect.any(String),
    ]);
    expect(night.attempts.map(({ id }) => id)).toEqual(['1-1#1', '1-1#2', '1-1#3', '1-1#4']);
  });

  it('that the model refused gets a new conversation at once, and a second refusal is quoted', () => {
    const night = tried(failing('refusal'), failing('refusal', { message: 'I will not.' }));
    expect(night.attempts[1]).toMatchObject({ conversation: null, notBefore: null });
    expect(night.stop.summary).toBe('The model of implementer refused, in two conversations: "I will not."');
  });

  it('for an empty balance names that, and starts no other task', () => {
    const night = played({ implement: [failing('balance')] }, { tasks: ['One', 'Two'] });
    expect([night.stop.summary, night.statuses]).toEqual([
      expect.stringContaining('no balance left'),
      ['stopped', 'pending'],
    ]);
    expect(played({ implement: [failing('bad_model')] }, { tasks: ['One', 'Two'] }).statuses).toEqual([
      'stopped',
      'done',
    ]);
  });

  it('whose history the vendor rejects is never resumed, not even after a note', () => {
    const night = tried(...Array(3).fill(failing('lost_conversation')))
      .reply('-note=Again')
      .run();
    expect(night.attempts.map(({ conversation }) => conversation)).toEqual(Array(5).fill(null));
  });

  it('that is a review asked for again goes on at once, in its conversation, with no failure counted', () => {
    const night = played({ review: [failing('other'), failing('doubtful_review'), failing('other')] });
    expect([night.attempts[3], night.stops]).toMatchObject([{ notBefore: null, conversation: expect.any(String) }, []]);
  });

  it('starts a new conversation when the old one is lost, or a fallback takes over', () => {
    expect(tried(failing('lost_conversation')).attempts[1].conversation).toBe(null);
    const night = tried(failing('transient'));
    const [, second] = night.attempts;
    expect(givenTo('implementer', second, night.state)).toBe(second);
    expect(givenTo('spare', second, night.state)).toMatchObject({ standsInFor: 'implementer', conversation: null });
  });

  it('waits for the reset of a limit, guesses one that is unknown, and backs off from one that has passed', () => {
    const waits = (failure: object) =>
      tried(failure, failure, failure)
        .attempts.slice(0, 4)
        .flatMap(({ limited }, index, all) => (index === 0 ? [] : limited.at(-1).until - all[index - 1].at));
    expect(waits(failing('usage_limit'))).toEqual([30 * MINUTE, HOUR, 90 * MINUTE]);
    expect(waits(failing('usage_limit', { resetsAt: 0 }))).toEqual([0, 2 * SECOND, 4 * SECOND]);
    expect(tried(failing('usage_limit', { resetsAt: HOUR })).attempts[1].limited).toEqual([
      { role: 'implementer', until: HOUR },
    ]);
  });

  it('that met a usage limit goes on in its conversation and on its files, with no failure counted', () => {
    const limit = failing('usage_limit', { resetsAt: HOUR });
    const night = tried(limit, failing('other'), failing('other'));
    const [first, second] = night.work().attempts;
    expect(night.attempts[1]).toMatchObject({ conversation: first.conversation, notBefore: null });
    expect([night.attempts[1].commit, second.round]).toEqual([expect.stringMatching(/^pin/), first.round]);
    expect([night.stops, night.state.stack]).toEqual([[], ['1-1']]);
  });

  it('counts only against its own step, and a kill between failures adds none', () => {
    const fault = failing('other');
    const night = played({ implement: [fault, CRASH, fault], review: [fault, fault] });
    expect([night.stops, night.state.stack]).toEqual([[], ['1-1']]);
  });

  it('waits from its end, and a reset that is still ahead gets the margin and no back-off', () => {
    const night = new Night({ rules: { retryDelay: HOUR, resetMargin: MINUTE } }).run('1-1 implement');
    const failsAfterAnHour = (turn: object) => {
      const [started, , finished] = night.script({ implement: [turn] }).perform(decide(night.state)[0]);
      night.record([started]).now += HOUR;
      return decide(night.record([finished]).state)[0];
    };
    expect(failsAfterAnHour(failing('other')).notBefore).toBe(night.now + HOUR);
    failsAfterAnHour(failing('usage_limit'));
    const resetsAt = night.now + HOUR + SECOND;
    expect(failsAfterAnHour(failing('usage_limit', { resetsAt })).limited.at(-1).until).toBe(resetsAt + MINUTE);
  });

  it('that ended before its CLI named a conversation goes on in the earlier one, unless that is lost', () => {
    const nextConversation = (cause: string) => {
      const night = new Night({ turns: { gate: [RED], rework: [failing(cause)] } }).run('1-1 rework');
      night.record(night.perform(decide(night.state)[0]).filter(({ type }) => type !== 'conversation_known'));
      return decide(night.state)[0].conversation;
    };
    expect(['transient', 'lost_conversation'].map(nextConversation)).toEqual([expect.stringMatching(/^talk/), null]);
  });

  it('is not what a kill is: that counts for nothing, and brings no wait', () => {
    const night = tried(CRASH, CRASH, CRASH, CRASH);
    expect([night.stops, backOffs(night), night.state.stack]).toEqual([[], [], ['1-1']]);
  });

  it('is not what a question is: that stops at once', () => {
    const night = tried(ASKS);
    expect(night.state.stops).toMatchObject([
      { reason: 'escalated', evidence: [expect.any(String), expect.stringContaining('old rows')] },
    ]);
    expect(night.reply().run().steps).toEqual(['1-1 implement', '1-1 implement', '1-1 review']);
  });
});

describe('a failed gate', () => {
  it.each([0, 1, 3])('gets %d reworks, and as many again after its stop', (maxReworks) => {
    const night = new Night({ rules: { maxReworks }, turns: { gate: Array(9).fill(RED) } }).run();
    const reworks = () => night.steps.filter((step) => step.endsWith('rework')).length;
    expect([night.stops, reworks()]).toEqual([['1-1 gate_failed'], maxReworks]);
    expect([night.reply().run().stops, reworks()]).toEqual([['1-1 gate_failed'], 2 * maxReworks]);
  });

  it("goes back to the author of the tree, with reworks of its own after a reviewer's fix", () => {
    const night = new Night({ turns: { gate: [RED, {}, RED], review: [objects()] } }).run();
    expect(night.attempts.map(({ step, role }) => `${step} ${role}`).slice(1)).toEqual([
      'rework implementer',
      'review reviewer',
      'fix reviewer',
      'rework reviewer',
      'review reviewer',
    ]);
  });

  it("goes back to the implementer's own conversation, though a reviewer has spoken since", () => {
    const night = played()
      .script({ gate: [RED] })
      .restack({ base: 'newer' })
      .run();
    expect(night.attempts[2]).toMatchObject({ step: 'rework', conversation: night.work().attempts[0].conversation });
  });

  it('goes to the fallback that wrote the tree, but a fallback that takes it over starts afresh', () => {
    const night = new Night({ turns: { gate: [RED] } }).run('1-1 implement');
    night.record(night.perform(givenTo('spare', decide(night.state)[0], night.state))).run('1-1 rework');
    const [rework] = decide(night.state);
    expect(rework).toMatchObject({ role: 'spare', conversation: expect.any(String) });
    expect(givenTo('spare', { ...rework, role: 'implementer' }, night.state).conversation).toBeNull();
  });

  it('of final commands goes to the implementer, with reworks of its own after the review', () => {
    const night = played({ gate: [RED], gate_final: [RED] }, { rules: { hasFinalCommands: true } });
    expect([night.stops, night.attempts.at(-1)]).toMatchObject([[], { step: 'rework', role: 'implementer' }]);
  });

  it("of the person's own edits goes to the implementer, though no agent has finished", () => {
    const night = played({ implement: [ASKS], collect: [{ isEdited: true }], gate: [RED] }).resume();
    expect(night.attempts[1]).toMatchObject({ step: 'rework', role: 'implementer' });
  });

  it('is not what an interrupted gate is: that runs again, and uses up no rework', () => {
    expect(played({ gate: [CRASH] }, { rules: { maxReworks: 0 } }).didFor()).toBe(
      'start implement gate gate commit review finish deliver',
    );
  });

  it('gets no rework for what only a person can allow, and one for what an agent can mend', () => {
    const steps = (found: object) => new Night({ turns: { gate: Array(2).fill({ findings: [found] }) } }).run();
    expect(steps(finding('f'))).toMatchObject({ steps: ['1-1 implement'], stops: ['1-1 protected_area'] });
    expect(steps(finding('f', 'empty_change', 'review'))).toMatchObject({
      steps: ['1-1 implement', '1-1 rework'],
      stops: ['1-1 gate_finding'],
    });
  });
});

it('gives a broken sandbox three tries, and an engine that is down ten minutes', () => {
  const after = (kind: string, count: number) => waitAfter(Array(count).fill(kind), { retryDelay: SECOND });
  expect([1, 2, 3].map((count) => after('fault', count))).toEqual([0, SECOND, null]);
  expect([1, 299, 300].map((count) => after('outage', count))).toEqual([2 * SECOND, 2 * SECOND, null]);
  expect(waitAfter(['outage', 'outage', 'outage', 'fault'], { retryDelay: SECOND })).toBe(0);
});

it('turns to a fallback only where that saves a long wait for a quota', () => {
  const action = { limited: [{ role: 'main', until: 2 * HOUR }], outages: [], notBefore: MINUTE };
  const main = readinessOf('main', { until: HOUR, reason: 'full' }, action);
  const spare = (until: number) => readinessOf('spare', { until, reason: 'full' }, action);
  expect([main, spare(0)]).toMatchObject([
    { kind: 'quota', at: 2 * HOUR },
    { kind: 'retry', at: MINUTE },
  ]);
  expect([wantsFallback(main, HOUR, HOUR), wantsFallback(main, HOUR + 1, HOUR), wantsFallback(spare(0), 0, 1)]).toEqual(
    [true, false, false],
  );
  expect([HOUR, HOUR + 1].map((until) => sooner(main, spare(until), 0, HOUR).role)).toEqual(['spare', 'main']);
});
