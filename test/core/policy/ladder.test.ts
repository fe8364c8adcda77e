import { describe, expect, it } from 'vitest';
import { droppedWith } from '../../../src/core/policy/removals.js';
import { trackedFindings } from '../../../src/core/state/finding-status.js';
import { countedTasks, summaryOf } from '../../../src/core/state/queries.js';
import { describeRecoveries, recoveriesOf } from '../../../src/core/state/recovery.js';
import { Night, played, recovering } from '../night.js';
import { ASKS, failing, finding, finds, objects, planTask, question, RED } from '../values.js';

const red = (count: number) => Array(count).fill(RED);
const stuck = (turns = {}, { recovery = {}, rules = {}, ...scene } = {}) =>
  played({ '1-1 gate': red(30), ...turns }, { rules: recovering(recovery, rules), ...scene });
const stepsOf = (night: Night) => night.attempts.map(({ step, role }) => `${step}:${role[0]}`).join(' ');
const splits = (...titles: string[]) => ({
  result: { split: titles.map((title) => ({ title, details: [`${title} works`] })) },
});
const ONLY_REPLAN = { recovery: { ladder: ['replan'] }, rules: { maxReworks: 0 } };

describe('a task that keeps failing its gate', () => {
  it('climbs every rung within ten attempts, and its stop says what was tried', () => {
    const advice = { result: { summary: 'The API is gone.', escalations: [question()] } };
    const night = stuck({ replan: [advice] });
    expect(stepsOf(night)).toBe(
      'implement:i rework:i rework:i rework:i implement:i rework:i rework:i implement:s rework:s replan:d',
    );
    expect(night.stop).toMatchObject({ reason: 'gate_failed', role: 'senior' });
    expect(night.stop.evidence.slice(1)).toEqual([
      expect.stringMatching(
        /^Also tried:\n- a fresh try \(implementer\): failed; 3 attempts.*\n- a try by another role \(senior\): failed; 2 attempts.*\n- a replan \(designer\): left the task to you; 1 attempt, /,
      ),
      'The designer: The API is gone.\nDelete the old rows?',
    ]);
  });

  it('starts each try from its start in a new conversation, which its reworks go on with', () => {
    const { attempts } = stuck();
    expect([4, 7].map((index) => attempts[index])).toMatchObject(Array(2).fill({ commit: 'base', conversation: null }));
    expect(new Set([1, 5, 8].map((index) => attempts[index].conversation ?? '')).size).toBe(3);
    expect(attempts[9].commit).toMatch(/^pin/);
  });

  it.each([
    ['no role to escalate to', { roles: {} }, 'implement:i rework:i implement:i rework:i replan:d'],
    [
      'its own ladder',
      { ladder: ['other', 'other'] },
      'implement:i rework:i implement:s rework:s implement:s rework:s',
    ],
    ['no ladder', { ladder: [] }, 'implement:i rework:i'],
    ['three attempts', { maxAttempts: 3 }, 'implement:i rework:i implement:i'],
    ['five attempts', { maxAttempts: 5 }, 'implement:i rework:i implement:i implement:s replan:d'],
    ['one attempt', { maxAttempts: 1 }, 'implement:i'],
  ])('with %s stops after the rest', (_, recovery, steps) => {
    const night = stuck({}, { recovery, rules: { maxReworks: 1 } });
    expect([stepsOf(night), night.stops]).toEqual([steps, ['1-1 gate_failed']]);
  });

  it('climbs anew when the person resumes', () => {
    const night = stuck({}, { rules: { maxReworks: 0 } });
    const climb = 'implement:i implement:s replan:d';
    expect(stepsOf(night.resume())).toBe(`implement:i ${climb} ${climb}`);
  });

  it('counts failed attempts and fixes towards the limit, but no review and nothing that was cut off', () => {
    const limited = (turns: object) => played(turns, { rules: recovering({ maxAttempts: 2 }, { maxReviews: 3 }) });
    const cutOff = [failing('transient'), failing('usage_limit'), { crashes: true }];
    expect(limited({ implement: cutOff, review: [objects()] }).stops).toEqual([]);
    expect(limited({ review: [objects(), objects()] }).stop).toMatchObject({
      reason: 'agent_failed',
      step: 'fix',
      evidence: [],
    });
    expect(limited({ implement: [failing('other'), failing('idle')] }).stop).toMatchObject({
      summary: expect.stringContaining('2 attempts, which uses up recovery.max_attempts'),
      evidence: ['idle'],
    });
  });

  it('keeps its last attempt for the designer, late in its life, when other tasks wait', () => {
    const scene = { recovery: { maxAttempts: 3 }, tasks: ['One', '+Two'] };
    expect(stepsOf(stuck({ '1-1 gate': [{}, ...red(9)], review: [objects()] }, scene))).toBe(
      'implement:i review:r fix:r replan:d',
    );
    expect(stepsOf(stuck({}, scene))).toBe('implement:i rework:i rework:i');
  });

  it('climbs no further than the budget', () => {
    const night = stuck({ implement: [{ costUsd: 3 }, { costUsd: 3 }] }, { rules: { maxReworks: 0, budgetUsd: 5 } });
    expect([stepsOf(night), night.stops]).toEqual(['implement:i implement:i', ['1-1 budget']]);
  });

  it('stops at once for a protected area, on any rung, and a finding that stands still stands', () => {
    const night = stuck({ '1-1 gate': [RED, finds(finding('a'))] }, { rules: { maxReworks: 0 } });
    expect([stepsOf(night), night.stops]).toEqual(['implement:i implement:i', ['1-1 protected_area']]);
    const standing = stuck({ '1-1 gate': Array(10).fill(finds(finding('a', 'test_removed', 'review'))) });
    expect([standing.attempts.length, standing.stop]).toMatchObject([
      10,
      { reason: 'gate_finding', findings: [{ id: 'a' }] },
    ]);
  });

  it('forgets what was said of a try that was given up, but not what the person said', () => {
    const said = { summary: 'Skipped it.', justifications: [{ finding: 'a', reason: 'Needed.' }] };
    const turns = { implement: [ASKS, { result: said }, { result: { summary: 'Did it.' } }], '1-1 gate': [RED] };
    const night = stuck(turns, { rules: { maxReworks: 0 } })
      .reply('-note=Blue')
      .run();
    expect([summaryOf(night.work()), night.work().notes, night.isSound]).toEqual(['Did it.', ['Blue'], true]);
    expect(trackedFindings(night.work(), [finding('a', 'suppression', 'review')])).toMatchObject([
      { standing: 'open' },
    ]);
  });

  it("goes back only to its last commit, to a replay or to the person's edit", () => {
    const scene = { rules: { maxReworks: 0 } };
    const fixed = stuck({ '1-1 gate': [{}, RED], review: [objects()] }, scene);
    expect([stepsOf(fixed), fixed.attempts[3].commit]).toEqual([
      'implement:i review:r fix:r implement:i review:r',
      fixed.work().commits[0],
    ]);

    const replayed = stuck({ '1-1 gate': [{}, RED] }, scene)
      .restack({ base: 'newer' })
      .run('1-1 gate');
    const { commit } = replayed.work().pin;
    expect(replayed.run().attempts[2]).toMatchObject({ step: 'implement', commit });

    const mended = stuck({ implement: [ASKS], collect: [{ isEdited: true }], '1-1 gate': [RED] }, scene)
      .reply()
      .run('1-1 gate');
    const edit = mended.work().pin.commit;
    expect(mended.run().attempts[1]).toMatchObject({ step: 'implement', commit: edit });
  });

  it('goes back to the new start of work that had never passed', () => {
    const night = stuck({ implement: [ASKS], '1-1 gate': [RED] }, { rules: { maxReworks: 0 } });
    expect(night.restack({ base: 'newer' }).resume().attempts[2]).toMatchObject({ step: 'implement', commit: 'newer' });
  });

  it("stops for its gate, whatever becomes of the designer's attempt", () => {
    const night = stuck({ replan: [failing('auth')] }, ONLY_REPLAN);
    expect([night.stops, night.stop.evidence.at(-1)]).toEqual([
      ['1-1 gate_failed'],
      'The designer gave no result: auth',
    ]);
    const skipped = new Night({
      turns: { gate: [RED] },
      rules: recovering({ ladder: ['replan'] }, { maxReworks: 0 }),
    }).run('1-1 replan');
    expect(
      skipped
        .record([{ type: 'replan_skipped', task: '1-1' }])
        .run()
        .stop.evidence.at(-1),
    ).toContain('skipped');
  });
});

describe('a split', () => {
  const whole = {
    title: 'Sell',
    criteria: ['Sell', 'It takes cards'],
    verify: ['sell-test'],
    items: ['key'],
    protectedAreas: [{ name: 'db', note: '' }],
  };
  const split = (turns = {}) =>
    stuck({ replan: [splits('List', 'Pay')], ...turns }, { ...ONLY_REPLAN, tasks: [whole, '+Ship'] });
  const plansOf = (night: Night) => night.state.tasks.map(({ plan }) => plan);

  it("takes the task's place on the stack, and its last part has every criterion, command and box", () => {
    const night = split();
    expect([night.state.stack, night.statuses, night.isSound]).toEqual([
      ['1-1-part1', '1-1-part2', '1-2'],
      Array(4).fill('done'),
      true,
    ]);
    expect(plansOf(night).slice(1, 3)).toMatchObject([
      {
        title: 'List',
        criteria: ['List', 'List works'],
        verify: [],
        items: [],
        dependsOn: [],
        protectedAreas: whole.protectedAreas,
      },
      {
        criteria: ['Pay', 'Pay works', 'Sell', 'It takes cards'],
        verify: ['sell-test'],
        items: ['key'],
        dependsOn: ['1-1-part1'],
      },
    ]);
    expect(plansOf(night)[1].text).toMatch(
      /^List\n- List works\n\nThis is part 1 of 2 of task 1-1,.*later parts.*\n\n.*Sell$/,
    );
    expect(plansOf(night)[2].text).toContain('all of that task must hold');
    expect([night.work('1-1-part1').start.commit, night.work('1-1-part1').lane, night.work('1-1').lane]).toEqual([
      'base',
      null,
      null,
    ]);
  });

  it('leaves the task undone while a part is stuck, and that part is not split again', () => {
    const night = split({ '1-1-part2 gate': [RED] });
    expect([night.statuses, night.steps.at(-1)]).toEqual([
      ['stopped', 'done', 'stopped', 'pending'],
      '1-1-part2 implement',
    ]);
  });

  it("follows the plan's edits: the task's new words, its tick, and its deletion", () => {
    const edited = (...tasks: object[]) => split({ '1-1-part2 implement': [ASKS] }).edit({ tasks });
    const reworded = edited(planTask('1-1', { criteria: ['Sell', 'It takes cash'] }));
    expect([plansOf(reworded)[2].criteria.at(-1), reworded.work('1-1-part2').needsReview]).toEqual([
      'It takes cash',
      true,
    ]);
    expect(edited(planTask('1-1', { done: true })).run().statuses).toEqual(['done', 'done', 'done']);
    const deleted = edited(planTask('1-2'));
    expect(deleted.statuses).toEqual(['dropped', 'done', 'dropped', 'pending']);
    expect(deleted.edit({ tasks: [planTask('1-1'), planTask('1-2')] }).run().state.stack).toContain('1-1-part2');
  });

  it('keeps a part dropped through an edit, and gives its parts ids that no task has', () => {
    const night = split()
      .restack({ dropped: ['1-1-part2'] })
      .edit({ tasks: [planTask('1-1')] });
    expect(night.state.tasks.find(({ plan }) => plan.id === '1-1-part2').dropped).toBe('by_command');
    const crowded = stuck({ replan: [splits('List')] }, { ...ONLY_REPLAN, tasks: ['One', { id: '1-1-PART1' }] });
    expect(crowded.state.tasks[0].parts).toMatchObject([{ id: '1-1-part1b' }]);
  });

  it.each([
    [
      'the person has worked on',
      { implement: [ASKS], collect: [{ isEdited: true }] },
      (night: Night) => night.resume(),
    ],
    ['the person has had', { '1-1 gate': [{}, RED] }, (night: Night) => night.restack({ base: 'newer' }).run()],
    ['another has joined', { implement: [{ result: { join_next: true } }] }, (night: Night) => night],
  ])('is refused for a task that %s', (_, turns, goOn) => {
    const night = goOn(split(turns));
    expect([night.stops, night.state.tasks.length]).toEqual([['1-1 gate_failed'], 2]);
  });

  it('is undone by a redo of its task, which comes back below what needs it, and keeps what the parts cost', () => {
    const night = split({ '1-1 gate': [RED] });
    const dropped = droppedWith([], ['1-1'], night.state);
    night
      .restack({ dropped, redone: ['1-1'] })
      .edit({ tasks: night.state.inputs.tasks })
      .run();
    expect([dropped, night.state.stack, night.statuses]).toEqual([
      ['1-1-part1', '1-1-part2'],
      ['1-1', '1-2'],
      ['done', 'done', 'dropped', 'dropped'],
    ]);
  });

  it('leaves the stack whole with its task, and from a dropped part on', () => {
    const night = split();
    const gone = (id: string) => droppedWith([id], [], night.state).join(' ');
    expect(['1-1', '1-1-part1', '1-1-part2', '1-2'].map(gone)).toEqual([
      '1-1 1-1-part1 1-1-part2',
      '1-1-part1 1-1-part2',
      '1-1-part2',
      '1-2',
    ]);
    expect(countedTasks(night.state).map(({ plan }) => plan.id)).toEqual(night.state.stack);
    expect(night.say({ kind: 'redo', task: '1-1', redos: 0, note: '' }).state.restackRequests).toHaveLength(1);
    expect(countedTasks(night.restack({ dropped: ['1-1-part2'] }).state)).toHaveLength(2);
  });

  it('joins no task to a part, and no part to another task', () => {
    const joins = { result: { join_next: true } };
    expect(split({ '1-1-part1 implement': [joins], '1-1-part2 implement': [joins] }).state.stack).toHaveLength(3);
  });
});

describe('a task that its reviews do not pass', () => {
  const limited = (turns = {}, tasks = ['One', '+Two']) =>
    stuck({ '1-1 gate': [], '1-1 review': [objects(), objects()], ...turns }, { tasks });

  it('goes to the designer when others wait, who may free or split', () => {
    const night = limited({ replan: [{ result: { independent: ['1-2'] } }] });
    expect([night.stops, night.state.stack, night.stop.evidence.at(-1)]).toEqual([
      ['1-1 review_limit'],
      ['1-2'],
      'The designer: Done.',
    ]);
    expect(night.resume().labels()).toContain('unapproved');
    expect(limited({ replan: [splits('Again')] }).state.stack).toEqual(['1-1-part1', '1-2']);
  });

  it('just stops when none does, or no attempt is left', () => {
    expect(stepsOf(limited({}, ['One']))).not.toContain('replan');
    expect(
      stepsOf(
        stuck(
          { '1-1 gate': [], review: [objects(), objects()] },
          { tasks: ['One', '+Two'], recovery: { maxAttempts: 3 } },
        ),
      ),
    ).not.toContain('replan');
  });
});

describe('what the recoveries cost', () => {
  it('is what each rung added, up to the gate that it passed', () => {
    const turns = {
      '1-1 gate': red(4),
      implement: [1, 2, 4].map((costUsd) => ({ costUsd })),
      rework: [1.5, 2.25].map((costUsd) => ({ costUsd })),
      review: [{ costUsd: 8 }],
    };
    const night = stuck(turns, { rules: { maxReworks: 1 } });
    expect(recoveriesOf(night.state, night.now).rungs).toMatchObject([
      { task: '1-1', rung: 'fresh', outcome: 'failed', attempts: 2, cost_usd: 2.25, duration_ms: 4000 },
      { rung: 'other', role: 'senior', outcome: 'passed', attempts: 1, cost_usd: 4, duration_ms: 2000 },
    ]);
  });

  it('is in tokens for a tool with no price, and says how far a rung has come', () => {
    const turns = {
      '1-1 gate': red(2),
      implement: [{}, failing('transient'), { costUsd: null, tokens: 1200 }],
      replan: [splits('A')],
    };
    const night = new Night({ turns, rules: recovering({ roles: {} }, { maxReworks: 0 }) }).run('1-1 climb');
    const outcomes = (until?: string) =>
      recoveriesOf(night.run(until).state, night.now)
        .rungs.map(({ outcome }) => outcome)
        .join();
    expect(['1-1 implement', '1-1 gate', '1-1 climb', '1-1 replan', undefined].map(outcomes)).toEqual([
      'under_way',
      'under_way',
      'failed',
      'failed,under_way',
      'failed,split',
    ]);
    const [rung] = recoveriesOf(night.state, night.now).rungs;
    expect(describeRecoveries({ waits: [], rungs: [{ ...rung, cost_usd: null }] })[0].text).toMatch(
      /^a fresh try \(implementer\): failed; 1 attempt, \ds, 1,200 tokens$/,
    );
  });

  it('is time for a wait, and the waits for one step are told as one', () => {
    const night = new Night({ rules: recovering({}, { maxReworks: 0 }), turns: { gate: [RED] } }).run('1-1 implement');
    const wait = (kind: string, seconds: number, reason = 'down') => {
      night.record([
        {
          type: 'wait_started',
          wait: { task: '1-1', role: 'r', kind, reason, until: new Date(night.now + seconds * 1000).toISOString() },
        },
      ]);
      night.now += seconds * 1000;
    };
    wait('retry', 30, 'first');
    wait('retry', 60);
    wait('quota', 5, 'full');
    night.run('1-1 review');
    wait('retry', 60);
    expect(
      describeRecoveries(recoveriesOf(night.state, night.now - 50_000)).map(({ text }) =>
        text.replace(/ from .*\d:/, ':'),
      ),
    ).toEqual([
      'waited 1m 30s in 2 waits: down',
      'waited 5s: full',
      'a fresh try (implementer): passed the gate; 1 attempt, 2s, $0.00',
      'waited 10s: down',
    ]);
  });
});
