import type { Stop, StopReason } from '../../state/records.js';
import type { RunState } from '../../state/state.js';
import { indent, plain, shellWord } from '../../support/text.js';
import { fromHere } from '../locate.js';

/** The command that clears the stop, once what its ways out ask for is done. */
export function resumeCommand({ reason, findings }: Stop, state: RunState, root: string): string {
  const flags = NEED_APPROVAL.includes(reason) ? ['-approve'] : findings.map(({ id }) => `-allow=${id}`);
  return ['pilot run', shellWord(fromHere(root, state.planPath)), ...flags].join(' ');
}

/** What happened, the evidence, the ways out and the command. */
export function describeStop(stop: Stop, state: RunState, root: string): string {
  const place = [stop.task === null ? null : `task ${stop.task}`, stop.step].filter((part) => part !== null).join(', ');
  const evidence = stop.evidence.filter((text) => text.trim() !== '').map((text) => indent(text, '  | '));
  const wip = state.tasks.find(({ plan }) => plan.id === stop.task)?.work?.withPerson?.wip?.branch;
  const byHand =
    wip === undefined || stop.step === 'collect'
      ? []
      : [`To mend it yourself, commit on ${wip} or edit in \`pilot shell\`, then resume.`];
  const ways = [...waysOut(stop), ...byHand].map((way) => `  - ${way}`);
  const blocks = [
    `Stopped${place === '' ? '' : ` at ${place}`}: ${stop.reason}\n  ${stop.summary}`,
    ...evidence,
    `Ways out:\n${ways.join('\n')}`,
    `Resume with:\n  ${resumeCommand(stop, state, root)}`,
  ];
  return plain(blocks.join('\n\n'));
}

const NEED_APPROVAL: StopReason[] = ['plan_changed', 'config_changed', 'base_broken', 'review_limit', 'budget'];

function waysOut({ reason, role, step, findings }: Stop): string[] {
  const addNote = 'Add -note="..." to tell the agent what to do.';
  switch (reason) {
    case 'plan_changed':
    case 'config_changed':
      return ['Accept the change with the command below.', 'Or undo it, and leave out -approve.'];
    case 'base_broken':
      return [
        'Commit a fix on that branch, and resume without -approve. A fix to the config needs it.',
        'Or go on with the command below: what is red now will not block until it has passed once.',
      ];
    case 'protected_area':
      return [
        'Allow this change with the command below.',
        'Or declare the area in the plan, in a **Protected** line, and resume with -approve.',
      ];
    case 'gate_finding':
      if (findings.length === 0)
        return ['Undo what should not have changed, and resume. The paths are then taken as they are.'];
      return [
        'Waive the findings with the command below.',
        `Or leave out -allow, for another ${step === 'review' ? 'review' : 'run of the gate'}.`,
      ];
    case 'gate_failed':
      return ['Resume: the gate runs again, with a new rework if it fails.', addNote];
    case 'escalated':
      return [
        'Answer by adding -note="..." to the command below.',
        'Or resume as it is: the agent takes its own recommendation.',
      ];
    case 'review_question':
      return ['Tick an option under each question in that document, or write an answer there. Then resume.'];
    case 'review_limit':
      return [
        'Finish the task, labelled unapproved, with the command below.',
        'Or leave out -approve for more reviews.',
      ];
    case 'agent_failed':
      return ['Mend what the message names, and resume. A change to the config needs -approve.', addNote];
    case 'timeout':
      return ['Resume: the agent goes on with its files.', 'Or raise limits.step or limits.idle, and add -approve.'];
    case 'auth':
      return [`Sign in with \`pilot login ${role}\`, or correct the role's key or token. Then resume.`];
    case 'budget':
      return ['Allow as much again with the command below.', 'Or change limits.budget_usd first, to set a new total.'];
    case 'human_task':
      return ['Do the task, tick its box in the plan, and resume.'];
    case 'conflict':
      return step === 'collect'
        ? ['Merge what you want to keep into the wip branch, and resume.']
        : ['Rename or delete that branch, and resume.'];
  }
}
