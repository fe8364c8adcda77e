import { describe, expect, it } from 'vitest';
import { messagesOf } from '../../../../src/core/policy/replies/flags.js';
import { inputsChanged } from '../../../../src/core/policy/stops.js';
import { Night, played, stoppedFor } from '../../night.js';
import { ASKS, finding, finds, objects, planTask, RED } from '../../values.js';

const notesOf = (night: Night) => night.state.notes.map(({ task, text }) => `${task} ${text}`);
const waivers = (night: Night) => night.state.tasks.map(({ work }) => work.waived.map(({ id }) => id));

describe('-allow', () => {
  const twice = () => played({ gate: [finds(finding('a')), finds(finding('a'))] }, { tasks: ['One', 'Two'] });

  it('waives its finding in every task that has it, or only at the stop that is named', () => {
    expect(waivers(twice().reply('-allow=A'))).toEqual([['a'], ['a']]);
    expect(waivers(twice().reply('-allow=a -stop=2'))).toEqual([[], ['a']]);
  });

  it('resumes each stop that has one of its findings, and no other', () => {
    const night = stoppedFor(['protected_area', 'protected_area', 'protected_area']);
    expect(night.reply('-allow=f1-1 -allow=f1-3').stops).toEqual(['1-2 protected_area']);
  });

  it.each([
    ['a question', { review: [ASKS] }, '1-1 escalated'],
    ['reviews that ran out', { review: [objects(), objects()] }, '1-1 review_limit'],
  ])('that is given again does not answer %s', (_, turns, stop) => {
    expect(
      played({ gate: [finds(finding('a'))], ...turns })
        .resume()
        .reply('-allow=a').stops,
    ).toEqual([stop]);
  });

  it("that says yes to what --keep-going went past does not also resume that task's later stop", () => {
    const red = { ...RED, ...finds(finding('a')) };
    const night = played({ gate: [finds(finding('a')), red, red] }, { mode: { keepGoing: true } });
    expect(night.reply('-allow=a').stops).toEqual(['1-1 gate_failed']);
  });

  it('waives a finding whose justification the reviewer rejected', () => {
    const kept = finds(finding('a', 'suppression', 'review', { justification: 'No time.' }));
    const rulings = [{ finding: 'a', accepted: false, reason: '' }];
    expect(played({ gate: Array(4).fill(kept), review: [{ result: { rulings } }] }).resume().state.stack).toEqual([
      '1-1',
    ]);
  });

  it('for an unknown finding says what can be waived, if anything', () => {
    const refusal = (cure: string) =>
      expect.objectContaining({ message: 'The gate has no open finding z.', cure: expect.stringContaining(cure) });
    const both = finds(finding('a'), finding('b'), finding('c', 'scope', 'report'));
    expect(() => played({ implement: [ASKS] }, { tasks: ['One', '+Two'] }).reply('-allow=z')).toThrow(
      refusal('Leave out -allow'),
    );
    expect(() => played({ gate: [both] }).reply('-allow=z')).toThrow(refusal(': a, b.'));
    expect(() => played({ gate: [both, both] }, { mode: { keepGoing: true } }).reply('-allow=z')).toThrow(
      refusal(': a, b.'),
    );
  });
});

describe('-note', () => {
  it('goes to each task that is resumed', () => {
    expect(notesOf(stoppedFor(['escalated', 'timeout']).reply('-note=Go'))).toEqual(['1-1 Go', '1-2 Go']);
  });

  it("at a person's task goes to the next agent, once", () => {
    expect(notesOf(played({}, { tasks: [{ forPerson: true }, { forPerson: true }] }).reply('-note=Go'))).toEqual([
      'null Go',
    ]);
  });

  it('answers every question along with an approved edit', () => {
    const night = stoppedFor(['escalated', 'escalated']);
    expect(night.reply('-approve -note=Go', { edits: night.editOf() }).stops).toEqual([]);
  });
});

describe('-approve', () => {
  it('for an edit answers a question that stands alone', () => {
    expect(stoppedFor(['escalated']).edit().stops).toEqual([]);
  });

  it('for an edit of the plan does not also approve a red base', () => {
    const night = played({ gate_base: [RED, RED] });
    expect(night.edit({ tasks: [planTask('1-2')] }).run().stops).toEqual(['run base_broken']);
  });

  it('for what --keep-going went past resumes no stop', () => {
    const night = stoppedFor(['escalated', 'timeout'], { mode: { keepGoing: true } });
    expect(night.reply('-approve').stops).toEqual(['1-2 timeout']);
  });

  it('is the only way past an edit, even for a command that names its stop', () => {
    const night = new Night().record([{ type: 'stopped', stop: inputsChanged('plan_changed', 'plan.md', '') }]);
    expect(night.reply('-stop=1', { edits: night.editOf() }).stops).toEqual(['run plan_changed']);
  });

  it('for one stop does not approve another that a saved answer resumes', () => {
    const { state } = stoppedFor(['review_limit', 'escalated']);
    const flags = { approve: true, note: null, allow: [], stop: '1' };
    expect(messagesOf(flags, [{ kind: 'note', stop: 1, text: 'Yes' }], null, state).slice(1)).toEqual([
      { kind: 'resume', stop: 0, approve: true },
      { kind: 'resume', stop: 1, approve: false },
    ]);
  });
});

it('-stop with an unknown name says where to find the right one', () => {
  expect(() => new Night().reply('-stop=c1')).toThrow(
    expect.objectContaining({ cure: expect.stringContaining('pilot status') }),
  );
});

describe('a saved answer resumes a stop that the flags do not name', () => {
  const ticks = (chosen: number[], more = {}) => ({
    kind: 'answer_review',
    task: '1-2',
    review: 1,
    ticks: [{ chosen, reply: '' }],
    problem: null,
    ...more,
  });
  const tick = (id: string, done: boolean) => ({ kind: 'tick', task: planTask(id, { done, forPerson: true }) });

  it.each([
    ['a tick under the question', ticks([0]), ['1-2']],
    ['a review file that cannot be read, to say so', ticks([], { problem: 'Two lists.' }), ['1-2']],
    ["a tick of a person's task", tick('1-4', true), ['1-4']],
    ['but not a review file with no tick', ticks([]), []],
    ["nor another task's review", ticks([0], { task: '1-3' }), []],
    ['nor an empty box', tick('1-4', false), []],
    ["nor the box of an agent's task", tick('1-2', true), []],
    ['nor a note where a yes is needed', { kind: 'note', stop: 2, text: 'Hm' }, []],
  ])('%s', (_, message, resumed) => {
    const tasks = ['One', 'Two', 'Three', { forPerson: true }, { forPerson: true }];
    const { state } = stoppedFor(['timeout', 'review_question', 'review_limit'], { tasks });
    const messages = messagesOf({ approve: false, note: null, allow: [], stop: '1' }, [message], null, state);
    expect(messages.flatMap(({ kind, stop }) => (kind === 'resume' ? state.stops[stop].task : []))).toEqual([
      '1-1',
      ...resumed,
    ]);
  });
});
