import { describe, expect, it } from 'vitest';
import { eventsOf } from '../../../src/core/policy/bookkeeping.js';
import { decide } from '../../../src/core/policy/decide.js';
import { effectOf } from '../../../src/core/policy/replies/effects.js';
import { Night, played } from '../night.js';
import { ASKS, failing, finding, finds, objects, option, question, RED, reviewFinding, verdict } from '../values.js';

const GOING = { mode: { keepGoing: true } };
const always = (turn: object) => Array(6).fill(turn);
const asking = (...escalations: object[]) => ({ result: { status: 'escalated', escalations } });

describe('--keep-going', () => {
  it('goes past what needs only a yes, and asks for it at the end', () => {
    const turns = {
      '1-1 gate': always(finds(finding('a'))),
      '1-2 implement': [ASKS],
      '1-2 review': [objects({ needs_human: true }, 'comment')],
      '1-3 gate': [RED, RED],
    };
    const night = played(turns, { tasks: ['Touch the area', '+Ask', '+Break'], ...GOING });
    const carried = ['1-1 protected_area', '1-2 escalated', '1-2 review_question'];
    expect([night.stops, night.statuses]).toEqual([
      ['1-3 gate_failed', ...carried],
      ['done', 'done', 'stopped'],
    ]);
    night.restack({ dropped: ['1-3'] }).run();
    expect([night.stops, night.phase]).toEqual([carried, 'stopped']);
    expect(effectOf(verdict('ok'), night.state)).toBe('What the run went past still needs your yes.');
    expect(night.commandFor('1-1 protected_area')).toBe('pilot run plan.md -allow=a -stop=c1');
    expect(night.resume().stops).toEqual(carried.slice(1));
    expect([night.reply('-approve').stops, night.phase]).toEqual([[], 'awaiting_check']);
  });

  it('notes each finding apart, with its own evidence', () => {
    const night = played({ gate: always(finds(finding('a'), finding('b', 'size'))) }, GOING);
    expect(night.didFor()).toBe('start implement gate carry gate commit review finish deliver');
    expect(night.state.carried).toMatchObject([
      { findings: [{ id: 'a' }], evidence: [expect.stringMatching(/^a /)] },
      { findings: [{ id: 'b' }], evidence: [expect.stringMatching(/^b /)] },
    ]);
    expect(night.reply('-approve').stops).toHaveLength(2);
    expect([night.reply('-allow=b').stop.findings[0].id, night.reply('-allow=a -allow=b').stops]).toEqual(['a', []]);
  });

  it('goes past a change that is only too large', () => {
    expect(played({ gate: always(finds(finding('a', 'size'))) }, GOING).state.stack).toEqual(['1-1']);
  });

  it('asks for no yes to a change that a later fix has undone', () => {
    const both = finds(finding('a'), finding('b'));
    const night = played({ gate: [both, both, finds(finding('b'))], review: [objects()] }, GOING);
    expect([night.stops.length, night.stop.findings[0].id]).toEqual([1, 'b']);
  });

  it.each([
    ['a secret beside a protected area', { gate: always(finds(finding('a'), finding('b', 'secret'))) }],
    ['a finding that the agent should have mended', { gate: always(finds(finding('a', 'size', 'rework'))) }],
    ['a red gate', { gate: always({ ...RED, ...finds(finding('a')) }) }],
    ['a watched path', { implement: [failing('watch')] }],
    ['a question with no recommendation', { implement: [asking(question(), question({ recommended: ' ' }))] }],
    ['an escalation with no question', { implement: [asking()] }],
    ['reviews that ran out', { review: always(objects()) }],
    [
      'a question of a review that recommends nothing',
      {
        review: [
          { result: { findings: [reviewFinding(), reviewFinding({ needs_human: true, options: [option('A')] })] } },
        ],
      },
    ],
  ])('still stops for %s', (_, turns) => {
    const night = played(turns, GOING);
    expect([night.statuses, night.state.carried]).toEqual([['stopped'], []]);
  });

  it("takes three of a task's own recommendations, and stops at its fourth question", () => {
    const turns = { '1-1 implement': [ASKS], '1-2 gate': always(finds(finding('a'))), '1-2 review': always(ASKS) };
    const night = played(turns, { tasks: ['One', 'Two'], ...GOING });
    expect(night.didFor('1-2')).toMatch(/commit (review carry ){3}review stop/);
  });

  it('is not inherited by the next run', () => {
    const night = played({ implement: [failing('timeout'), ASKS] }, GOING);
    expect(night.restart().resume().statuses).toEqual(['stopped']);
  });
});

it('a kill between noting a question and answering it gates and commits nothing twice', () => {
  const night = new Night({ turns: { review: [objects({ needs_human: true })] }, ...GOING }).run('1-1 answer');
  const [noted] = eventsOf(decide(night.state)[0], night.state);
  expect([noted.type, night.record([noted]).next]).toEqual(['carried', ['1-1 answer']]);
});
