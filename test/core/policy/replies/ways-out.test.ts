import { describe, expect, it } from 'vitest';
import { clearingCommand, waysOut } from '../../../../src/core/policy/replies/ways-out.js';
import { played, stoppedFor } from '../../night.js';
import { finding, finds } from '../../values.js';

const ways = (reason: string, more = {}, isCarried = undefined) =>
  waysOut({ task: '1-1', role: 'reviewer', step: 'gate', findings: [], reason, ...more }, isCarried);
const NOTE = 'Add -note=';

describe('the ways out', () => {
  // Each way is known by what the person would do or type.
  it.each([
    ['plan_changed', {}, ['Accept the change', 'leave out -approve']],
    ['config_changed', {}, ['Accept the change', 'leave out -approve']],
    ['base_broken', {}, ['resume without -approve', 'until it has passed once', 'setup always blocks']],
    ['protected_area', {}, ['Allow this change', 'undo it', '**Protected**']],
    ['gate_finding', {}, ['Undo what should not have changed']],
    ['gate_finding', finds(finding('a')), ['Waive', `another gate and rework. ${NOTE}`]],
    ['gate_finding', { ...finds(finding('a')), step: 'review' }, ['Waive', 'another review']],
    ['gate_finding', finds(finding('a'), finding('b', 'secret')), ['do not waive it', 'Waive', 'leave out -allow']],
    ['gate_failed', {}, ['the gate runs again', NOTE]],
    ['escalated', {}, ['-note=', 'its own recommendation']],
    ['review_question', {}, ['Tick an option']],
    ['review_limit', {}, ['labelled unapproved', 'leave out -approve']],
    ['agent_failed', {}, ['needs -approve', NOTE]],
    ['timeout', {}, ['Resume', 'limits.step']],
    ['auth', {}, ['`pilot login reviewer`']],
    ['budget', {}, ['as much again', 'limits.budget_usd']],
    ['feedback_approval', {}, ['edit them in the plan']],
    ['human_task', {}, ['tick its box']],
    ['conflict', {}, ['tries once more', NOTE, 'add -approve', '`pilot redo 1-1` or `pilot drop 1-1`']],
    ['conflict', { step: 'collect' }, ['into the wip branch']],
    ['conflict', { step: 'deliver' }, ['switch to another branch', '`pilot sync`', 'rename or delete']],
  ])('of %s (case %#) name what the person can do', (reason, more, cures) => {
    expect(ways(reason, more)).toEqual(cures.map((cure) => expect.stringContaining(cure)));
  });

  it('of what --keep-going went past are a yes or a redo', () => {
    expect(ways('escalated', {}, true)).toEqual(
      ['said yes', '`pilot redo 1-1 -note='].map((cure) => expect.stringContaining(cure)),
    );
  });
});

describe('the printed command', () => {
  it('waives each finding, and can be pasted whatever the name of the plan', () => {
    const { stop, state } = played({ gate: [finds(finding('a'), finding('b'))] });
    expect(clearingCommand(stop, state, 'my plan.md')).toBe("pilot run 'my plan.md' -allow=a -allow=b");
  });

  it('names its stop while the run may still bring others, but not once it is cleared', () => {
    const night = stoppedFor(['timeout']);
    const command = () => clearingCommand(night.state.stops[0], night.state, 'plan.md', true);
    expect([night.commandFor('1-1 timeout'), command()]).toEqual(['pilot run plan.md', 'pilot run plan.md -stop=1']);
    night.reply();
    expect(command()).toBe('pilot run plan.md');
  });
});
