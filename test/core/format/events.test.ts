import { describe, expect, it } from 'vitest';
import { inputsChanged } from '../../../src/core/policy/stops.js';
import { Night, played, runStarted, stoppedFor } from '../night.js';
import { STORED_RUNS, storedRun } from '../stored-runs.js';
import {
  commandRun,
  failing,
  finding,
  finds,
  objects,
  planTask,
  reviewResult,
  verdict,
  workResult,
} from '../values.js';

const at = '2030-01-07T00:00:00.000Z';
const task = '1-1';
const words = (text: string) => text.split(' ');

// Stryker takes a file that fails while it loads for one that passed, so a schema that cannot be built fails the tests.
const { entrySchema } = await import('../../../src/core/format/events.js').catch(unusable);
const { replySchema } = await import('../../../src/core/format/replies.js').catch(unusable);

function unusable(error: unknown) {
  console.error(error);
  return {};
}

/** The schemas drop what they do not know, so to be accepted is not enough. */
function expectWhole(events: object[]) {
  const entries = events.map((event) => ({ at, ...event }));
  expect(entrySchema.array().parse(entries)).toEqual(entries);
}

const finished = (outcome: object, pin = null) => ({ type: 'attempt_finished', task, outcome, pin, spend: null });
const worked = (result: object) => finished({ kind: 'worked', result: workResult(result) });
const stopped = (more: object) => ({
  type: 'stopped',
  stop: { ...inputsChanged('plan_changed', 'plan.md', ''), ...more },
});
const started = (inputs: object) => ({ ...runStarted(), inputs: { ...runStarted().inputs, ...inputs } });
const waited = (kind: string) => ({
  type: 'wait_started',
  wait: { task, role: 'reviewer', kind, until: at, reason: 'Full.' },
});
const gated = (more: object) => {
  const nothing = { findings: [], commands: [], trials: [], unverified: [], unresolved: [] };
  return { type: 'gate_finished', task, result: { tree: 'tree', isFinal: false, passed: true, ...nothing, ...more } };
};
const judged = (status: string, outcome: string) => {
  const { kind: _, ...said } = verdict(status);
  return { type: 'verdict_taken', verdict: { ...said, outcome } };
};

describe('a journal reads back whole', () => {
  it('with each value that a release has stored', () => {
    const checks =
      'protected_area gate_definition suppression test_removed empty_change secret unsafe_path size scope ignored_file';
    const causes = 'auth bad_model usage_limit transient lost_conversation no_result timeout idle budget watch other';
    const steps = 'implement rework review fix final_review feedback plan gate answer collect replay deliver';
    const reasons = [
      ...words('plan_changed config_changed base_broken protected_area gate_finding gate_failed escalated'),
      ...words('review_question review_limit agent_failed timeout auth budget human_task feedback_approval conflict'),
    ];
    expectWhole([
      ...words(checks).map((check) => gated(finds(finding('a', check)))),
      ...words('stop rework review report').map((weight) => gated(finds(finding('a', 'size', weight)))),
      ...words('base_definitions tests_without_code old_tests').map((kind) =>
        gated({ trials: [{ kind, commands: [commandRun()] }] }),
      ),
      ...words(causes).map((cause) => finished({ kind: 'failed', ...failing(cause, { resetsAt: 1 }) })),
      ...words(steps).map((step) => stopped({ step })),
      ...reasons.map((reason) => stopped({ reason })),
      ...words('korylus openspec speckit kiro superpowers ralphex checklist ospec').map((dialect) =>
        started({ dialect }),
      ),
      ...words('quota retry').map(waited),
      ...[judged('ok', 'verified'), judged('ng', 'feedback'), judged('', 'more_work')],
    ]);
  });

  it('with all that a plan, an agent and a sandbox can give', () => {
    const area = { area: 'db', point: 'Keeps the rows', detail: 'It does.' };
    const item = { title: 'Look', target: '/', steps: ['Open it'], expected: 'A note' };
    const newTask = {
      title: 'Mend',
      platform: '',
      details: ['Green'],
      protected_areas: ['db'],
      expected_lines: 5,
      depends_on: [1],
      items: [1],
    };
    const leftOut = { ignored: 'blob', inSubmodules: [{ submodule: 'lib', path: 'a', mode: '100644', id: 'blob' }] };
    const review = reviewResult({
      criteria: [{ number: 1, met: true, evidence: '' }],
      rulings: [{ finding: 'a', accepted: true, reason: '' }],
    });
    expectWhole([
      started({ language: 'ja', ticks: 'in_commits', documents: [{ path: 'design.md', text: 'Small.' }] }),
      { type: 'ticks_seen', tasks: [planTask(task, { protectedAreas: [{ name: 'db', note: 'A column' }] })] },
      worked({ verification_items: words('screen process').map((kind) => ({ kind, ...item })) }),
      worked({ protected_checks: words('ok concern').map((result) => ({ result, ...area })) }),
      worked({ protected_changes: [{ area: 'db', summary: 'A column', reason: 'For notes' }] }),
      worked({ justifications: [{ finding: 'a', reason: 'Needed.' }] }),
      finished({ kind: 'reviewed', result: review, document: 'review.md' }, { commit: 'a', tree: 'b', leftOut }),
      finished({ kind: 'designed', result: workResult({ tasks: [newTask] }) }),
      {
        type: 'quota_read',
        account: 'claude',
        readings: words('five_hour weekly').map((window) => ({ window, percent: 5, resetsAt: null })),
      },
      { type: 'host_refused', role: 'implementer', host: 'shop.test:443', reason: 'Not allowed.' },
      { type: 'shell_opened', task, role: 'implementer' },
      { type: 'base_moved', commit: 'newer' },
      { type: 'paused', reason: 'Asked.' },
    ]);
  });

  it('after a night with stops, replies and a sync', () => {
    const night = stoppedFor(['escalated', 'protected_area', 'review_question'], { mode: { keepGoing: true } });
    const saved = [{ kind: 'answer_review', task, review: 2, ticks: [{ chosen: [0], reply: 'So' }], problem: null }];
    night.reply('-approve -allow=f1-2').restart();
    night.script({ gate: [finds(finding('a'))], review: [objects({ needs_human: true }, 'comment')] });
    night.script({ collect: [{ shellBranches: ['shell'] }, { isEdited: true }] });
    night.restack({ base: 'newer', adopted: [{ task, commits: ['mine'], tip: 'mine' }] }).run();
    night.reply('-allow=a -note=Go').run().resume().reply('', { saved }).run().edit();
    night.say({ kind: 'drop', task, redos: 0, note: '' }, { kind: 'redo', task: '1-2', redos: 0, note: 'Again' });
    expectWhole(night.say(verdict('ok', { version: 9 })).run().entries);
  });

  it('after a night with a join, a spent budget, a final review, feedback and an archive', () => {
    const turns = { implement: [{ result: { join_next: true } }, { costUsd: 2 }] };
    const rules = { finalReview: true, budgetUsd: 1 };
    const night = played(turns, { tasks: ['One', 'Two', 'Three'], dialect: 'openspec', rules }).resume();
    night.say(verdict('ng')).run();
    expectWhole(night.say(verdict('ok', { version: 2 })).run().entries);
  });

  it.each(STORED_RUNS)('as the first release stored it: %s', (name) => expectWhole(storedRun(name).entries));
});

it('a reply in the inbox reads back whole, of whatever kind', () => {
  const replies = [
    { kind: 'resume', stop: 0, approve: true },
    { kind: 'note', stop: null, text: 'Go on' },
    { kind: 'waive', task, finding: finding('a') },
    { kind: 'confirm', carried: 0 },
    { kind: 'approve_edits', replaces: 'version', inputs: new Night().state.inputs },
    { kind: 'tick', task: planTask(task) },
    { kind: 'answer_review', task, review: 1, ticks: [{ chosen: [1], reply: 'Green' }], problem: null },
    ...words('redo drop').map((kind) => ({ kind, task, redos: 0, note: '' })),
    verdict('ok'),
  ].map((message) => ({ id: 'reply', message }));
  expect(replies.map((reply) => replySchema.parse(reply))).toEqual(replies);
});

it.each([
  ['a later format', { ...runStarted(), at, format: 3 }],
  ['an unknown event', { type: 'task_teleported', at, task }],
  ['an unknown value', { ...waited('forever'), at }],
  ['a missing field', { type: 'task_finished', at }],
  ['a time that is none', { type: 'task_finished', at: 'last night', task }],
])('a line with %s is refused', (_, entry) => {
  expect(entrySchema.safeParse(entry).success).toBe(false);
});
