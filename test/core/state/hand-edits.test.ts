import { describe, expect, it } from 'vitest';
import { describeHandEdit, nameOf, summaryOf } from '../../../src/core/state/queries.js';
import { Night, played } from '../night.js';
import { ASKS, finding, finds, objects, planTask, RED } from '../values.js';

const MINE = { paths: ['a.js'], subjects: ['My fix'], findings: [] };
const stopped = (more = {}) =>
  played({ implement: [{ result: { summary: 'I could not.' } }], gate: [RED], ...more }, { rules: { maxReworks: 0 } });

describe("the person's edit", () => {
  it('takes the place of what the agent said of a task that it left stopped', () => {
    const night = stopped({ collect: [{ isEdited: true, byHand: MINE }] }).resume();
    expect(summaryOf(night.work())).toBe('Mended by hand, in a.js: "My fix".');
  });

  it('stands beside what an agent says after it', () => {
    const night = played({
      implement: [ASKS, {}],
      collect: [{ isEdited: true, byHand: MINE }],
      gate: [RED],
      rework: [{ result: { summary: 'Now it sells.' } }],
    });
    expect(summaryOf(night.resume().work())).toBe('Now it sells. Mended by hand, in a.js: "My fix".');
  });

  it("is added to the agent's summary when it came after a review, or on a finished branch", () => {
    const asked = played({ review: [objects({ needs_human: true })], collect: [{ isEdited: true }] });
    expect(summaryOf(asked.resume().work())).toBe('Done. Mended by hand.');
    const adopted = played({ replay: [{ byHand: MINE }] }).restack({
      adopted: [{ task: '1-1', commits: ['mine'], tip: 'mine' }],
    });
    expect(summaryOf(adopted.run().work())).toBe('Done. Added to by hand, in a.js: "My fix".');
  });

  it('is not handed to an agent to undo', () => {
    const removed = finding('gone', 'test_removed', 'review');
    const night = stopped({ collect: [{ isEdited: true, byHand: { ...MINE, findings: [removed] } }] }).script({
      gate: [finds(removed)],
    });
    expect([night.resume().steps, night.stops]).toEqual([['1-1 implement', '1-1 review'], []]);
  });

  it.each([
    [5, ['One', 'Two'], 'Mended by hand, in a, b, c, d, e: "One", "Two".'],
    [7, [], 'Mended by hand, in a, b, c, d, e and 2 more.'],
  ])('to %i files is told in a line', (count, subjects, line) => {
    expect(describeHandEdit({ paths: [...'abcdefg'].slice(0, count), subjects, isMend: true })).toBe(line);
  });
});

describe('an unfinished task, after the base has moved,', () => {
  it('is gated on the new base, once, and keeps its conversation', () => {
    const night = stopped().restack({ base: 'mended' }).resume();
    expect([night.didFor(), night.work().start.commit, night.isSound]).toEqual([
      'collect replay gate commit review finish deliver',
      'mended',
      true,
    ]);
  });

  it('is still implemented if it was not yet, and holds no other task back meanwhile', () => {
    const night = played({ implement: [ASKS] })
      .restack({ base: 'mended' })
      .reply()
      .run('1-1 implement');
    expect(night.work()).toMatchObject({ start: { commit: 'mended' }, replay: null, isJoining: false });
  });

  it('is reviewed afresh if it had commits, which become one', () => {
    const comment = { result: { ...objects().result, verdict: 'comment' } };
    const night = stopped({ gate: [{}, RED], review: [comment] })
      .restack({ base: 'mended' })
      .resume();
    expect([night.didFor(), night.work().commits.length]).toEqual([
      'collect replay gate commit review finish deliver',
      1,
    ]);
  });

  it('has a conflict settled by the implementer, unless the person approves the files as they are', () => {
    const night = stopped({ replay: [{ conflicts: ['a'] }] })
      .restack({ base: 'mended' })
      .script({ gate: [{ unresolved: ['a'] }, { unresolved: ['a'] }, { unresolved: ['a'] }] });
    const { tree } = night.reply().run('1-1 rework').work().pin;
    expect([night.run().stops, night.resume().work().conflicted]).toEqual([['1-1 conflict'], tree]);
    expect(night.reply('-approve').work().conflicted).toBe(null);
  });

  it('waits with that until the tasks below it are back, and is not moved by a change that leaves the stack alone', () => {
    const night = new Night({ tasks: ['One', 'Two', 'Three'] }).run('1-2 implement');
    expect(night.restack({ dropped: ['1-3'] }).next).toEqual(['1-2 implement']);
    expect(night.restack({ base: 'mended' }).run().did.slice(0, 4)).toEqual([
      'run gate_base',
      '1-1 replay',
      '1-1 gate',
      '1-1 commit',
    ]);
    expect(night.didFor('1-2')).toBe('replay implement gate commit review finish deliver');
  });
});

describe('a task that is reworded after its review', () => {
  const reviewed = () => new Night().run('1-1 finish');
  it.each([
    ['its title', { title: 'Other' }, '1-1 review'],
    ['a criterion', { title: 'One', criteria: ['One', 'It is kind'] }, '1-1 review'],
    ['only its number', { title: 'One', criteria: ['T002 One'], writtenId: '1-2' }, '1-1 finish'],
  ])('in %s', (_, change, next) => {
    expect(reviewed().edit({ tasks: [planTask('1-1', change)] }).next).toEqual([next]);
  });

  it('goes back to the implementer for an item that it has gained, but not for new numbers', () => {
    const next = (...items: string[]) =>
      new Night({ tasks: [{ items: ['1.1 One #1', '1.2 Two #1'] }] })
        .run('1-1 finish')
        .edit({ tasks: [planTask('1-1', { items })] }).next;
    expect([next('1.1 One #1', '1.2 New #1'), next('2.1 One #1', '2.2 Two #1'), next('1.1 Only #1')]).toEqual([
      ['1-1 implement'],
      ['1-1 finish'],
      ['1-1 finish'],
    ]);
  });

  it('is not reviewed again by a later replay, once it is finished', () => {
    const night = played().edit({ tasks: [planTask('1-1', { title: 'Other' })] });
    expect(night.restack({ base: 'newer' }).run().didFor()).toBe('replay gate commit finish deliver');
  });
});

it('a task is named by its id, and by what the plan now calls it', () => {
  expect([planTask('1-2'), planTask('1-2', { writtenId: '1-3' })].map(nameOf)).toEqual([
    '1-2',
    '1-2 (1-3 in the plan)',
  ]);
});
