import { answeredFindings } from '../review/findings.js';
import { afterReviews, reviewerFor } from '../review/rotation.js';
import { isFinished, isStarted, openStops, type StartedTask, topOfStack } from '../state/queries.js';
import type { Rules } from '../state/records.js';
import type { RunState, TaskState, TaskWork } from '../state/state.js';
import type { Action } from './actions.js';
import { nextAttempt } from './next-attempt.js';
import { gateFailed, humanTask, reviewLimit } from './stops.js';

/** What to do next, from the state alone. An empty list ends the run: it has finished, or it waits for a person. */
export function decide(state: RunState): Action[] {
  if (openStops(state).length > 0) return [];

  const current = state.tasks.filter(isStarted).find((task) => isUnderWay(state, task));
  if (current !== undefined) return [nextStep(current, state.inputs.rules)];

  const ready = readyTasks(state);
  const forAgents = ready.find(({ plan }) => !plan.forPerson);
  if (forAgents !== undefined) return [{ kind: 'start', task: forAgents.plan.id }];
  if (ready.length > 0) return ready.map(({ plan }) => ({ kind: 'stop', stop: humanTask(plan) }));

  return state.stack.length === (state.reports.at(-1)?.tasks ?? 0) ? [] : [{ kind: 'report' }];
}

/** The life of a task. */
function nextStep(task: StartedTask, rules: Rules): Action {
  const { work } = task;
  const { id } = task.plan;
  switch (work.milestone) {
    case 'started':
      return nextAttempt(task, 'implement', 'implementer', rules);
    case 'tree_taken':
      return { kind: 'gate', task: id };
    case 'gate_failed':
      return reworksUsed(work) < rules.maxReworks
        ? nextAttempt(task, 'rework', authorOf(work), rules)
        : { kind: 'stop', stop: gateFailed(task, authorOf(work)) };
    case 'gate_passed':
      return { kind: 'commit', task: id };
    case 'committed':
      return reviewOrFinish(task, rules);
    case 'reviewed':
      return { kind: 'answer', task: id };
    case 'answered': {
      const review = work.reviews.at(-1);
      return review !== undefined && answeredFindings(review).some(({ deferred }) => !deferred)
        ? nextAttempt(task, 'fix', review.role, rules)
        : reviewOrFinish(task, rules);
    }
    case 'finished':
    case 'delivered':
      return { kind: 'deliver', task: id };
  }
}

function reviewOrFinish(task: StartedTask, rules: Rules): Action {
  const { reviews, countFrom, unapproved } = task.work;
  const next = afterReviews(reviews.at(-1)?.result.verdict, reviews.length - countFrom.reviews, rules.maxReviews);
  if (next === 'finish' || unapproved) return { kind: 'finish', task: task.plan.id };
  if (next === 'limit') return { kind: 'stop', stop: reviewLimit(task) };
  return nextAttempt(task, 'review', reviewerFor(rules.reviewers, reviews.length + 1), rules);
}

function isUnderWay(state: RunState, task: StartedTask): boolean {
  if (isFinished(task)) return task.work.milestone !== 'delivered';
  // A task that was set aside while others finished would no longer follow the stack, so it starts again.
  return isOpen(task) && !task.plan.forPerson && task.work.start.commit === topOfStack(state).commit;
}

function readyTasks({ tasks }: RunState): TaskState[] {
  const open = tasks.filter(isOpen);
  const openIds = new Set(open.map(({ plan }) => plan.id));
  return open.filter(({ plan }) => !plan.dependsOn.some((id) => openIds.has(id)));
}

function isOpen(task: TaskState): boolean {
  return !task.dropped && !task.plan.done && !isFinished(task);
}

/** The role whose tree is the newest. */
function authorOf({ attempts }: TaskWork): string {
  return attempts.findLast(({ outcome }) => outcome?.kind === 'worked')?.role ?? 'implementer';
}

/** Since the last implement or fix, or since the person last cleared a stop. */
function reworksUsed({ attempts, countFrom }: TaskWork): number {
  const steps = attempts
    .slice(countFrom.attempts)
    .flatMap(({ step, outcome }) => (outcome?.kind === 'worked' ? step : []));
  return steps.length - 1 - steps.findLastIndex((step) => step !== 'rework');
}
