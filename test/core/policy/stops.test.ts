import { describe, expect, it } from 'vitest';
import { inputsChanged } from '../../../src/core/policy/stops.js';
import { Night, played, stoppedFor } from '../night.js';
import {
  ASKS,
  CRASH,
  commandRun,
  failing,
  finding,
  finds,
  objects,
  planTask,
  question,
  RED,
  reviewFinding,
} from '../values.js';

const ticked = (review: number, chosen: number[], problem = null) => ({
  saved: [{ kind: 'answer_review', task: '1-1', review, ticks: [{ chosen, reply: '' }], problem }],
});

describe('an edit of the plan or the config', () => {
  it.each(['plan_changed', 'config_changed'])('stops the whole run as %s until it is approved', (reason) => {
    const night = played({ implement: [ASKS] }, { tasks: ['One', '+Two'] });
    const edits = night.editOf({ tasks: [planTask('1-1', { title: 'Write a poem' })] });
    night.record([{ type: 'stopped', stop: inputsChanged(reason, 'file', '+poem') }]);
    expect(night.stop).toMatchObject({
      task: null,
      summary: 'file has changed since this run accepted it.',
      evidence: ['+poem'],
      findings: [],
    });
    expect(night.reply('', { edits }).run().stops).toEqual([`run ${reason}`, '1-1 escalated']);
    expect(night.commandFor(`run ${reason}`)).toBe('pilot run plan.md -approve -stop=2');
    expect(night.reply('-approve', { edits }).run().stops).toEqual(['1-1 escalated']);
    night.resume();
    expect(night.state.tasks).toMatchObject([{ plan: { title: 'Write a poem' }, work: { milestone: 'delivered' } }]);
  });

  it('is not what a tick is: that needs no approval, and its task is left out', () => {
    const night = played({ implement: [ASKS] }, { tasks: ['One', '+Two'] });
    night.reply('', { saved: [{ kind: 'tick', task: { ...night.state.inputs.tasks[1], done: true } }] }).run();
    expect([night.state.stack, night.statuses]).toEqual([['1-1'], ['done', 'done']]);
  });
});

describe('a red base', () => {
  it('stops the run before any agent, and once approved its command blocks only after it has passed', () => {
    const night = played({ gate_base: [RED], gate: [RED, {}, RED] }, { tasks: ['One', 'Mend', 'Break'] });
    expect([night.stops, night.steps]).toEqual([['run base_broken'], []]);
    expect(night.stop).toMatchObject({
      step: 'gate',
      summary: 'On main, before any agent has worked, `test` failed with exit code 1.',
      evidence: ['Red.\nLog: test.log'],
    });
    const passes = night.resume().state.tasks.map(({ work }) => work.gates.map(({ result }) => result.passed));
    expect(passes).toEqual([[true], [true], [false, true]]);
  });

  it('names a failing setup, which the first task must then mend', () => {
    const setup = commandRun({ command: 'npm ci', isSetup: true, exitCode: 2 });
    const commands = [setup, commandRun({ command: 'lint' }), commandRun({ timedOut: true })];
    const night = played({ gate_base: [{ commands }], gate: [{ commands: [setup] }] });
    expect(night.stop.summary).toContain(
      'the setup command `npm ci` failed with exit code 2, and `test` was ended at the time limit',
    );
    expect(night.resume().didFor()).toBe('start implement gate rework gate commit review finish deliver');
  });

  it('is gated again when resumed without -approve, and the run starts from the commit that mends it', () => {
    const night = played({ gate_base: [RED, RED] });
    expect(night.reply().run().did).toEqual(['run gate_base', 'run stop']);
    night
      .record([{ type: 'base_moved', commit: 'mended' }])
      .reply()
      .run();
    expect([night.did[0], night.stops, night.work().start]).toEqual([
      'run gate_base',
      [],
      { branch: 'plan-base', commit: 'mended' },
    ]);
  });
});

describe('a finding of the gate', () => {
  it('in a protected area is not waived by -approve, and its waiver lapses with the content', () => {
    const [first, second] = [finds(finding('a')), finds(finding('b'))];
    const night = played({ gate: [first, first, first, second, second], review: [objects({}, 'comment')] });
    expect(night.stop).toMatchObject({ task: '1-1', step: 'gate', role: 'implementer', ...first });
    expect(night.stop.summary).toBe('The task changed a protected area that it does not declare.');
    expect(night.reply('-approve').run().stops).toEqual(['1-1 protected_area']);
    expect(night.resume().stop).toMatchObject({ reason: 'protected_area', role: 'reviewer', ...second });
    expect([night.resume().state.stack, night.work().waived.map(({ id }) => id)]).toEqual([['1-1'], ['a', 'b']]);
  });

  it('whose justification the reviewer passes over stops the task, until it is waived', () => {
    const night = played({ gate: [finds(finding('a', 'empty_change', 'review', { justification: 'It is there.' }))] });
    expect(night.stop).toMatchObject({
      reason: 'gate_finding',
      step: 'review',
      role: 'reviewer',
      summary: 'No reviewer has accepted 1 justification.',
      evidence: ['a empty_change db/schema.sql\nIt changed.\nJustification: It is there.'],
    });
    expect(night.resume().didFor()).toBe('collect finish deliver');
  });

  it('is shown with its place and its evidence, and only those for the person are asked of them', () => {
    const secret = finding('a', 'secret', 'stop', { line: 7, evidence: ['KEY=…'] });
    const others = [finding('b', 'size', 'stop', { path: null }), finding('c', 'suppression', 'review')];
    expect(played({ gate: [finds(secret, ...others)] }).stop).toMatchObject({
      reason: 'gate_finding',
      summary: 'The gate has 2 findings for you to decide.',
      evidence: ['a secret db/schema.sql:7\nIt changed.\n  KEY=…', 'b size\nIt changed.'],
    });
    expect(played({ gate: [finds(secret, finding('b'))] }).stop).toMatchObject({
      reason: 'protected_area',
      evidence: { length: 2 },
    });
  });

  it("that the reworks leave standing is shown with the reviewer's reason", () => {
    const kept = finds(finding('a', 'suppression', 'review', { justification: 'No time.' }));
    const rulings = [{ finding: 'a', accepted: false, reason: 'Take the time.' }];
    expect(played({ gate: [kept, kept, kept], review: [{ result: { rulings } }] }).stop).toMatchObject({
      reason: 'gate_finding',
      summary: 'No rework is left, with 1 finding still standing.',
      evidence: [expect.stringMatching(/Justification: No time.\nThe reviewer: Take the time.$/)],
    });
  });
});

describe('a gate that stays red', () => {
  it('stops with the last thirty lines of what failed', () => {
    const lines = Array.from({ length: 40 }, (_, index) => `line ${index + 1}`);
    const red = { commands: [commandRun({ command: 'lint' }), commandRun({ exitCode: 3, output: lines.join('\n') })] };
    expect(played({ gate: [red, red] }).stop).toMatchObject({
      reason: 'gate_failed',
      summary: 'No rework is left, and `test` failed with exit code 3.',
      evidence: [[...lines.slice(10), 'Log: test.log'].join('\n')],
    });
  });

  it("keeps the person's note through a crash and a failure, until an agent has answered", () => {
    const night = played({ gate: [RED, RED, RED], rework: [{}, CRASH, failing('transient')] });
    night.reply('-note=Remove').run();
    expect(
      night.attempts.slice(2).map(({ step, notes }) => [step, ...notes.map(({ text }) => text)].join(' ')),
    ).toEqual(['rework Remove', 'rework Remove', 'rework Remove', 'review']);
  });
});

describe('an agent', () => {
  it('that stops before it has written anything offers no wip branch', () => {
    const night = played(
      { implement: [{ costUsd: 1 }] },
      { tasks: ['One', 'Two'], rules: { budgetUsd: 1 }, mode: { jobs: 2 } },
    );
    expect([night.didFor('1-2'), night.didFor('1-1')]).toEqual([
      'start stop',
      'start implement gate commit stop offer',
    ]);
  });

  it('that asks is shown with each question, its options and what it recommends', () => {
    const escalations = [
      question({ reason: 'No backup.', options: ['Yes', 'No'] }),
      question({ question: 'When?', reason: ' ', recommended: '' }),
    ];
    const night = played({ implement: [{ result: { status: 'escalated', summary: 'Half done.', escalations } }] });
    expect(night.stop).toMatchObject({
      reason: 'escalated',
      step: 'implement',
      summary: 'implementer needs your decision.',
      evidence: ['Half done.', 'Delete the old rows?\nNo backup.\n- Yes\n- No\nRecommended: Yes', 'When?'],
    });
    expect(night.resume().state.stack).toEqual(['1-1']);
  });

  it.each([
    ['auth', 1, 'auth', 'reviewer is not signed in'],
    ['timeout', 1, 'timeout', 'reviewer ran out of time'],
    ['bad_model', 1, 'agent_failed', 'roles.reviewer.model is not available'],
    ['watch', 1, 'gate_finding', 'A watched path is not as it was before reviewer worked'],
    ['usage_limit', 8, 'agent_failed', 'reviewer still meets a usage limit'],
    ['no_result', 3, 'agent_failed', 'reviewer gave no usable result'],
  ])(
    'that fails with %s is named with its log, and the printed command goes on from there',
    (cause, count, reason, words) => {
      const night = played({ review: Array(count).fill(failing(cause)) });
      const evidence = [cause, `Log: 1-1#${count + 1}.log`];
      expect(night.stop).toMatchObject({ reason, step: 'review', summary: expect.stringContaining(words), evidence });
      expect(night.resume().didFor()).toBe('collect review finish deliver');
    },
  );
});

describe('a review', () => {
  it('that asks waits for a tick, and says so when it asks again', () => {
    const night = played({
      review: [objects({ needs_human: true }), objects({ needs_human: true, repeats: true }, 'comment')],
    });
    expect(night.resume().stops).toEqual(['1-1 review_question']);
    expect(night.reply('', ticked(1, [], 'Unreadable.')).run().stop.evidence).toEqual(['Unreadable.', 'Too terse']);
    expect(
      night
        .reply('', ticked(1, [0]))
        .run()
        .didFor(),
    ).toBe('collect answer fix gate commit review stop offer');
    expect(night.stop.evidence).toEqual(['Too terse (raised again after its fix)']);
    expect(
      night
        .reply('', ticked(2, [1]))
        .run()
        .didFor(),
    ).toBe('collect answer finish deliver');
  });

  it('asks only about the findings that need a person', () => {
    const findings = [reviewFinding(), reviewFinding({ title: 'Colour', detail: 'Blue?', needs_human: true })];
    expect(played({ review: [{ result: { findings } }] }).stop).toMatchObject({
      step: 'answer',
      role: 'reviewer',
      summary: 'reviewer has 1 question for you in review.md.',
      evidence: ['Colour\nBlue?'],
    });
  });

  it('that still asks for changes at the limit is shown with its findings', () => {
    expect(played({ review: [objects(), objects({ title: 'A typo' })] }).stop).toMatchObject({
      reason: 'review_limit',
      step: 'review',
      role: 'reviewer',
      summary: expect.stringMatching(/^Review 2 still asked for changes/),
      evidence: ['- A typo', 'Review: review.md'],
    });
  });
});

it("a person's task holds back what depends on it until it is ticked, and gets no branch", () => {
  const night = new Night({ tasks: [{ title: 'Sign', forPerson: true }, '+Move in'] }).run();
  expect(night.stop).toMatchObject({
    reason: 'human_task',
    summary: '"Sign" is a task for a person.',
    evidence: ['- [ ] **1-1**: Sign'],
  });
  expect([night.resume().stops, night.steps]).toEqual([['1-1 human_task'], []]);
  night.reply('', { saved: [{ kind: 'tick', task: { ...night.state.inputs.tasks[0], done: true } }] }).run();
  expect([night.state.stack, night.statuses]).toEqual([['1-2'], ['done', 'done']]);
});

it('a branch that the person has taken stops only the delivery, which is tried again', () => {
  const night = played({ deliver: [{ isTaken: true }] });
  expect(night.stop).toMatchObject({
    reason: 'conflict',
    step: 'deliver',
    summary: expect.stringContaining('plan-1-1 is checked out'),
    evidence: [],
  });
  expect([night.statuses, night.work().wips]).toEqual([['stopped'], []]);
  expect([night.resume().didFor(), night.statuses]).toEqual(['deliver', ['done']]);
});

describe("the person's own edits", () => {
  const inShell = (role: string) => ({ type: 'shell_opened', task: '1-1', role });

  it('are collected from the wip branch, and go through the gate', () => {
    const skipped = finds(finding('a', 'suppression', 'review'));
    const night = played(
      { gate: [RED, skipped, skipped], collect: [{ isEdited: true }] },
      { rules: { maxReworks: 0 } },
    );
    expect(night.work().withPerson).toMatchObject({ wip: { branch: 'plan-1-1-wip' }, shells: [] });
    const { pin } = night.work();
    expect([night.resume().didFor(), night.stops]).toEqual(['collect gate stop offer', ['1-1 gate_finding']]);
    expect(night.work().pin).not.toEqual(pin);
    expect(night.work().wips).toEqual([night.work().withPerson.wip]);
    expect([night.resume().state.stack, night.work().handEdits.length]).toEqual([['1-1'], 1]);
  });

  it('are collected from `pilot shell`, and go through the gate with no agent before it', () => {
    const night = stoppedFor(['escalated']).script({ collect: [{ isEdited: true }] });
    night.record(['implementer', 'reviewer', 'implementer'].map(inShell));
    expect(night.work().withPerson).toMatchObject({
      wip: { branch: 'plan-1-1-wip' },
      shells: ['implementer', 'reviewer'],
    });
    expect(night.resume().didFor()).toBe('collect gate commit review finish deliver');
  });

  it('are looked for in a shell that was opened before the work was offered', () => {
    const night = new Night({ turns: { implement: [ASKS] } }).run('1-1 offer').record([inShell('implementer')]);
    expect(night.run().work().withPerson).toMatchObject({ wip: { branch: 'plan-1-1-wip' }, shells: ['implementer'] });
  });

  it('are a conflict when made in two places, after which only the wip branch is taken', () => {
    const night = stoppedFor(['gate_failed']).record([inShell('implementer')]);
    night.script({ collect: [{ shellBranches: ['shell', 'shell-2'] }, { isEdited: true }] }).resume();
    expect(night.stop).toMatchObject({
      reason: 'conflict',
      step: 'collect',
      summary: expect.stringContaining('is now on shell and shell-2.'),
      evidence: ['Only plan-1-1-wip will be taken.'],
    });
    expect([night.didFor(), night.work().withPerson.shells]).toEqual(['collect', []]);
    expect(night.resume().didFor()).toBe('collect gate commit review finish deliver');
  });
});
