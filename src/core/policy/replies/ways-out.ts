import { shellWord } from '../../../support/text.js';
import type { Stop, StopReason } from '../../format/records.js';
import { needsPerson, stopName } from '../../state/queries.js';
import type { RunState, StopRecord } from '../../state/state.js';

/** What `pilot answer` takes in the place of a task's id, for a stop that holds up all of them. */
export const WHOLE_RUN = 'run';

const NEED_APPROVAL: StopReason[] = [
  'plan_changed',
  'config_changed',
  'base_broken',
  'review_limit',
  'budget',
  'feedback_approval',
];

export function needsApproval({ reason }: Stop): boolean {
  return NEED_APPROVAL.includes(reason);
}

/**
 * The command that clears this stop and no other, once what its ways out ask for is done. It names the stop when others
 * are open, or, with `mayGetCompany`, could be by the time that it is run.
 */
export function clearingCommand(stop: StopRecord, state: RunState, plan: string, mayGetCompany = false): string {
  const hasCompany = mayGetCompany || needsPerson(state).some((other) => other !== stop);
  const address = hasCompany && stop.clearedAt === null ? [`-stop=${stopName(stop, state)}`] : [];
  return ['pilot run', shellWord(plan), ...flagsFor(stop, state), ...address].join(' ');
}

/** The same, for a run that is alive. It always names the stop, since the task may have another by the time it is given. */
export function answerCommand(stop: StopRecord, state: RunState, plan: string): string {
  const flags = stop.reason === 'human_task' ? ['-approve'] : flagsFor(stop, state);
  return [
    'pilot answer',
    shellWord(stop.task ?? WHOLE_RUN),
    shellWord(plan),
    ...flags,
    `-stop=${stopName(stop, state)}`,
  ].join(' ');
}

function flagsFor(stop: StopRecord, { carried }: RunState): string[] {
  const isYes = needsApproval(stop) || (carried.includes(stop) && stop.findings.length === 0);
  return isYes ? ['-approve'] : stop.findings.map(({ id }) => `-allow=${id}`);
}

export function waysOut({ task, reason, role, step, findings }: Stop, isCarried = false): string[] {
  if (isCarried)
    return [
      'The run went on as if you had said yes. Say so with the command below.',
      `Or have it done otherwise: \`pilot redo ${task} -note="..."\`.`,
    ];
  const addNote = 'Add -note="..." to tell the agent what to do.';
  switch (reason) {
    case 'plan_changed':
    case 'config_changed':
      return ['Accept the change with the command below.', 'Or undo it, and leave out -approve.'];
    case 'base_broken':
      return [
        'Commit a fix on that branch, and resume without -approve. If you mend the config instead, keep -approve.',
        'Or go on with the command below: a gate command that is red now will not block until it has passed once.',
        'A failing setup always blocks, so the first task would have to mend that.',
      ];
    case 'protected_area':
      return [
        'Allow this change with the command below.',
        'Or leave out -allow and add -note="...", to have the agent undo it.',
        'Or declare the area in the plan, in a **Protected** line, and resume with -approve.',
      ];
    case 'gate_finding':
      if (findings.length === 0)
        return ['Undo what should not have changed, and resume. The paths are then taken as they are.'];
      return [
        ...(findings.some(({ check }) => check === 'secret')
          ? ['If the secret is real, replace it, and do not waive it: the command below would commit it.']
          : []),
        'Waive the findings with the command below.',
        `Or leave out -allow, for another ${step === 'review' ? 'review' : 'gate and rework'}. ${addNote}`,
      ];
    case 'gate_failed':
      return ['Resume: the gate runs again, and if it fails the agents start over with their reworks.', addNote];
    case 'escalated':
      return [
        'Answer by adding -note="..." to the command below, or in `pilot report`.',
        'Or resume as it is: the agent takes its own recommendation.',
      ];
    case 'review_question':
      return ['Tick an option under each question in that document, or answer in `pilot report`. Then resume.'];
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
      return [
        `Sign in with \`pilot login ${role}\`, or correct the role's key, token or credential_command. Then resume.`,
      ];
    case 'budget':
      return ['Allow as much again with the command below.', 'Or change limits.budget_usd first, to set a new total.'];
    case 'feedback_approval':
      return ['Let them run with the command below. You may edit them in the plan first.'];
    case 'human_task':
      return ['Do the task, tick its box in the plan, and resume.'];
    case 'conflict':
      if (step === 'collect') return ['Merge what you want to keep into the wip branch, and resume.'];
      return step === 'gate'
        ? [
            'Resume: the implementer tries once more.',
            addNote,
            'If a file has no markers and is right as it stands, add -approve.',
            `Or give the work up, with \`pilot redo ${task}\` or \`pilot drop ${task}\`.`,
          ]
        : [
            'If it is checked out, switch to another branch, and resume.',
            'If you have committed on it, `pilot sync` adopts those commits.',
            'Otherwise rename or delete it, and resume.',
          ];
  }
}
