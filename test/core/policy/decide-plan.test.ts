import { describe, expect, it } from 'vitest';
import { branchTaken } from '../../../src/core/policy/stops.js';
import { finalFindings } from '../../../src/core/state/final-review.js';
import { currentVersion } from '../../../src/core/state/versions.js';
import { Night, played } from '../night.js';
import { ASKS, failing, planTask, reviewFinding, verdict } from '../values.js';

describe('the final review', () => {
  const REVIEWED = { tasks: ['One', 'Two'], rules: { finalReview: true, reviewers: ['first', 'second'] } };
  const ONCE = 'final_review close_review report';

  it('is made once, by the second reviewer, on the top of the stack, before the report', () => {
    const night = played({}, REVIEWED);
    expect([night.didFor('run'), finalFindings(night.state)]).toEqual([`gate_base ${ONCE}`, []]);
    expect(night.attempts.at(-1)).toMatchObject({ id: '#1', role: 'second', commit: night.work('1-2').commits[0] });
  });

  it('is left out for a single task, or when it is turned off', () => {
    expect(played({}, { ...REVIEWED, tasks: ['One'] }).didFor('run')).toBe('gate_base report');
    expect(played({}, { tasks: ['One', 'Two'] }).didFor('run')).toBe('gate_base report');
  });

  it('is tried again in its conversation, and a stop in it holds up the run until it is resumed', () => {
    const night = played({ final_review: [failing('transient'), ASKS] }, REVIEWED);
    expect([night.stops, night.attempts.at(-1).conversation]).toEqual([['run escalated'], expect.any(String)]);
    expect(night.resume().didFor('run')).toBe(ONCE);
  });

  it('stands after a replay on another base, and is made afresh for other work', () => {
    const night = played(
      { final_review: [{ result: { findings: [reviewFinding({ needs_human: true })] } }] },
      REVIEWED,
    );
    expect([night.restack({ base: 'newer' }).run().didFor('run'), finalFindings(night.state).length]).toEqual([
      'gate_base',
      1,
    ]);
    night.restack({ redone: ['1-2'] }).run('run final_review');
    expect([finalFindings(night.state), night.run().didFor('run')]).toEqual([[], ONCE]);
    expect(night.attempts.at(-1)).toMatchObject({ id: '#2', conversation: null });
  });

  it('reports each unmet criterion once, beside any other finding', () => {
    const criteria = [1, 2, 3].map((number) => ({ number, met: number === 2, evidence: `Seen ${number}` }));
    const found = (...findings: object[]) =>
      finalFindings(played({ final_review: [{ result: { criteria, findings } }], fix: [ASKS] }, REVIEWED).state);
    const unmet = [{ title: 'Not met: It sells', detail: 'Seen 1', path: '', line: null }, { title: 'Not met: 3' }];
    expect(found()).toMatchObject(unmet);
    expect(found(reviewFinding())).toMatchObject([{ title: 'Too terse' }, ...unmet]);
    expect(finalFindings(played().state)).toEqual([]);
  });
});

describe('the report', () => {
  const versions = ({ state }: Night) => state.reports.map(({ version, stack }) => `${version}: ${stack}`);

  it('is not written when the person had ticked every task', () => {
    expect(played({}, { tasks: [{ done: true }] }).did).toEqual([]);
  });

  it('keeps its version, and its verdict, until the work changes', () => {
    const night = played().say(verdict('ok')).run();
    expect([night.did, night.phase, currentVersion(night.state)]).toEqual([[], 'verified', 1]);
    night.edit({ tasks: [planTask('1-1'), planTask('1-2')] });
    expect([night.phase, currentVersion(night.state)]).toEqual(['interrupted', 2]);
    expect([versions(night.run()), night.phase]).toEqual([['1: 1-1', '2: 1-1,1-2'], 'awaiting_check']);
    expect(night.say(verdict('ok', { version: 2 })).phase).toBe('verified');
  });

  it('that is written at a stop uses up no version, and the next takes its place', () => {
    const night = played({ implement: [ASKS] });
    night.record([{ type: 'report_written', version: 1, path: 'report', isFinal: false }]).say(verdict('ok'));
    expect([currentVersion(night.state), night.state.verdicts]).toEqual([1, []]);
    expect(versions(night.resume())).toEqual(['1: 1-1']);
  });

  it('is written for work that has all been merged', () => {
    const night = new Night().run('run report').restack({ base: 'newer', merged: ['1-1'] });
    expect(versions(night.run())).toEqual(['1: 1-1']);
  });

  it('is not verified by an OK that other work has overtaken', () => {
    const redo = { kind: 'redo', task: '1-1', redos: 0, note: '' };
    const outcomes = (night: Night) => night.say(verdict('ok')).state.verdicts.map(({ outcome }) => outcome);
    expect(outcomes(played().say(redo))).toEqual(['more_work']);
    expect(outcomes(played().restack({ redone: ['1-1'] }))).toEqual(['more_work']);
  });
});

describe('feedback on a report', () => {
  it('is turned into tasks by the designer, which are done and reported, round after round', () => {
    const night = played({ feedback: [failing('transient')] })
      .say(verdict('ng'))
      .run();
    expect(night.didFor('run')).toBe('feedback feedback add_phase write_phase report');
    expect(night.attempts[2].role).toBe('designer');
    expect(
      night
        .say(verdict('ng', { version: 2 }))
        .run()
        .didFor('run'),
    ).toBe('feedback add_phase write_phase report');
    expect([night.state.stack, currentVersion(night.state)]).toEqual([['1-1', 'fb1-1', 'fb2-1'], 3]);
  });

  it('never leaves the report verified, even when its tasks are dropped', () => {
    const night = played()
      .say(verdict('ng'))
      .run('fb1-1 start')
      .restack({ dropped: ['fb1-1'] });
    expect([night.run().did, night.phase]).toEqual([['run report'], 'awaiting_check']);
  });

  describe('that declares a protected area', () => {
    const waiting = () =>
      played({ add_phase: [{ needsApproval: true }] })
        .say(verdict('ng'))
        .run();

    it('waits for -approve, and shows only the new tasks', () => {
      const night = waiting().reply().run();
      expect(night.stop).toMatchObject({
        task: null,
        reason: 'feedback_approval',
        step: 'feedback',
        summary: expect.stringContaining('protected area'),
        evidence: ['- [ ] **fb1-1**: fb1-1'],
      });
      expect(night.resume().state.stack).toEqual(['1-1', 'fb1-1']);
    });

    it("is not approved by a yes to another task's stop", () => {
      const night = played({ add_phase: [{ needsApproval: true }] })
        .say(verdict('ng'))
        .run('run stop');
      night.record([{ type: 'stopped', stop: branchTaken('1-1', 'plan-1-1') }]).reply('-approve');
      expect(night.run().stops).toEqual(['run feedback_approval']);
    });

    it('is approved along with an edit of the plan, but not of the config', () => {
      const night = waiting().edit().run();
      expect(night.stops).toEqual(['run feedback_approval']);
      expect(night.edit({ tasks: night.state.inputs.tasks }).run().stops).toEqual([]);
    });
  });
});

describe('an OpenSpec change', () => {
  const SPEC = { dialect: 'openspec' };

  it('is validated before the work, and archived once it is verified', () => {
    const night = played({}, SPEC);
    expect(night.didFor('run')).toBe('validate_spec gate_base report');
    expect(night.say(verdict('ok')).run().did).toEqual(['run archive_spec']);
    const { tips, archive } = night.state.spec;
    expect([tips, night.edit().run().did]).toEqual([[archive.branch.commit], []]);
  });

  it('that cannot be archived keeps its work and the reason, and is tried again only after an edit', () => {
    const night = played(
      { validate_spec: [{ problems: ['No spec.'] }], archive_spec: [{ problems: ['Refused.'] }] },
      SPEC,
    );
    night.say(verdict('ok')).run();
    expect(night.state.spec).toMatchObject({
      tips: [],
      problems: ['No spec.'],
      archive: { branch: null, problems: ['Refused.'] },
    });
    expect([night.state.stack, night.phase, night.run().did]).toEqual([['1-1'], 'verified', []]);
    expect(night.edit().run().did).toEqual(['run archive_spec']);
  });

  it('is archived again when the stack has moved', () => {
    const night = played({}, SPEC).say(verdict('ok')).run();
    expect(night.restack({ base: 'newer' }).run().didFor('run')).toBe('gate_base archive_spec');
    expect(night.state.spec.tips).toHaveLength(2);
  });
});
