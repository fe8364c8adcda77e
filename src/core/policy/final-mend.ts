import { oneLine } from '../../support/text.js';
import type { ReviewFinding } from '../format/results.js';
import type { PlanTask } from '../format/tasks.js';
import { finalReviewOf, mendOf } from '../state/final-review.js';
import { freeTaskId, lastOwnGate, type StartedTask, workResults } from '../state/queries.js';
import type { RunState } from '../state/state.js';
import type { Action } from './actions.js';
import { automaticAnswer } from './review-findings.js';

// What the final review finds is mended once, as one more task on top of the stack.

/** Null when there is nothing that an agent could mend, or it has had its turn. */
export function addMend(state: RunState): Action | null {
  const all = finalReviewOf(state)?.result.findings ?? [];
  const findings = all.filter((finding) => remedyFor(finding) !== undefined);
  if (findings.length === 0 || mendOf(state) !== undefined) return null;
  const id = freeTaskId(`final-${state.tasks.filter(({ origin }) => origin?.kind === 'mend').length + 1}`, state);
  const positions = findings.map((finding) => all.indexOf(finding));
  return { kind: 'add_mend', task: id, event: { type: 'mend_added', plan: planOf(id, findings), findings: positions } };
}

/** The recommended change, unless it is none or the choice is the person's. */
export function remedyFor(finding: ReviewFinding): string | undefined {
  const option = finding.options[automaticAnswer(finding)?.chosen[0] ?? -1];
  return option?.defers === false ? option.text : undefined;
}

/** The plan's own work is done, so a mend that would stop is given up, and its findings go to the person in the report. */
export function givenUpInstead(action: Action, { plan, work, origin, isReopened }: StartedTask): Action {
  if (origin?.kind !== 'mend' || isReopened) return action;
  const giveUp = (reason: string): Action => ({
    kind: 'give_up',
    task: plan.id,
    event: { type: 'mend_given_up', task: plan.id, reason },
  });
  if (action.kind === 'stop') return giveUp(action.stop.summary);
  if (!lastOwnGate(work)?.findings.some(({ check }) => check === 'empty_change')) return action;
  const result = workResults(work).at(-1);
  return giveUp(`The agent declined to change anything: ${result?.no_change_reason.trim() || result?.summary}`);
}

function planOf(id: string, findings: readonly ReviewFinding[]): PlanTask {
  const title = 'Mend what the final review found';
  const listed = findings.map((finding) =>
    oneLine(`${finding.title}: ${finding.detail} (${remedyFor(finding)})`, 2000),
  );
  return {
    id,
    title,
    platform: '',
    line: 0,
    done: false,
    text: [`${title}, in the finished tasks as a whole:`, '', ...listed.map((line) => `- ${line}`)].join('\n'),
    criteria: listed.map((line) => `This is mended, or the code shows it to be no fault: ${line}`),
    protectedAreas: [],
    expectedLines: null,
    dependsOn: [],
    forPerson: false,
    verify: [],
    files: [],
    items: [],
    cites: [],
  };
}
