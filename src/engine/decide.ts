import { blocking, casesOf, withStanding } from '../gate/standing.js';
import { answeredFindings } from '../review/findings.js';
import { afterReviews, reviewerFor } from '../review/rotation.js';
import { lastGate, openStops, type StartedTask, tipOf } from '../state/queries.js';
import type { RunState, TaskWork } from '../state/state.js';
import { isVerified, openFeedback, stackSubject, standingReport } from '../state/versions.js';
import type { Action } from './actions.js';
import { nextAttempt } from './next-attempt.js';
import { baseBroken, feedbackApproval, gateStop, humanTask, reviewLimit, unruled } from './stops.js';
import { isLastTask, joinAction, readyTasks, taskUnderWay } from './task-order.js';

/** What to do next, from the state alone. An empty list ends the run: it has finished, or it waits for a person. */
export function decide(state: RunState): Action[] {
  if (state.pause !== null) return [];
  const current = taskUnderWay(state);
  const stops = openStops(state);
  if (stops.length > 0) {
    const isStopped = current !== undefined && stops.some(({ task }) => task === current.plan.id);
    return isStopped && needsOffer(current.work) ? [{ kind: 'offer', task: current.plan.id }] : [];
  }
  if (current !== undefined) return [nextStep(current, state)];
  const feedback = nextFeedbackStep(state);
  if (feedback !== null) return [feedback];

  const ready = readyTasks(state);
  const forAgents = ready.find(({ plan }) => !plan.forPerson);
  if (forAgents !== undefined) return [checkBase(state) ?? { kind: 'start', task: forAgents.plan.id }];
  if (ready.length > 0) return ready.map(({ plan }) => ({ kind: 'stop', stop: humanTask(plan) }));

  return state.stack.length === 0 ? [] : closingSteps(state);
}

/** Once no task is open: the final review, the report, and for a verified OpenSpec change its archive. */
function closingSteps(state: RunState): Action[] {
  const { rules, dialect } = state.inputs;
  if (standingReport(state) !== undefined) {
    return dialect === 'openspec' && isVerified(state) && state.spec.archive === null ? [{ kind: 'archive_spec' }] : [];
  }
  const needsReview = rules.finalReview && state.stack.length > 1 && state.stackReview?.subject !== stackSubject(state);
  if (!needsReview) return [{ kind: 'report' }];
  const last = state.own.attempts.at(-1);
  const isReviewed = last?.round === state.own.round && last.outcome?.kind === 'reviewed';
  return [
    isReviewed ? { kind: 'close_review' } : nextAttempt(null, 'final_review', reviewerFor(rules.reviewers, 2), state),
  ];
}

/** The life of a task. */
function nextStep(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { id } = task.plan;
  const { rules } = state.inputs;
  const review = work.reviews.at(-1);
  if (work.withPerson !== null) return { kind: 'collect', task: id };
  switch (work.milestone) {
    case 'started':
      return nextAttempt(id, 'implement', 'implementer', state);
    case 'tree_taken':
      return joinAction(task, state) ?? { kind: 'gate', task: id };
    case 'gate_failed':
      return withStanding(casesOf(work), 'for_person').length === 0 && reworksUsed(work) < rules.maxReworks
        ? nextAttempt(id, 'rework', authorOf(work), state)
        : { kind: 'stop', stop: gateStop(task, authorOf(work), blocking(casesOf(work))) };
    case 'gate_passed':
      return { kind: 'commit', task: id };
    case 'committed':
    case 'reviewed':
      return review?.answers === null ? { kind: 'answer', task: id } : reviewOrFinish(task, state);
    case 'answered':
      return review !== undefined && answeredFindings(review).some(({ deferred }) => !deferred)
        ? nextAttempt(id, 'fix', review.role, state)
        : reviewOrFinish(task, state);
    case 'finished':
    case 'delivered':
      return { kind: 'deliver', task: id };
  }
}

function reviewOrFinish(task: StartedTask, state: RunState): Action {
  const { work } = task;
  const { rules } = state.inputs;
  const last = work.reviews.at(-1);
  const count = work.reviews.length - work.countFrom.reviews;
  const next = work.unapproved ? 'finish' : afterReviews(last?.result.verdict, count, rules.maxReviews);
  const review = (): Action =>
    nextAttempt(task.plan.id, 'review', reviewerFor(rules.reviewers, work.reviews.length + 1), state);
  if (next === 'review') return review();
  if (next === 'limit') return { kind: 'stop', stop: reviewLimit(task) };

  const unsettled = withStanding(casesOf(work), 'justified', 'rejected');
  if (unsettled.length > 0) {
    const wasPassedOver = count > 0 && last?.commit === tipOf(work);
    return wasPassedOver || count >= rules.maxReviews ? { kind: 'stop', stop: unruled(task, unsettled) } : review();
  }
  const gate = lastGate(work);
  const needsFinalGate = rules.hasFinalCommands && isLastTask(state, task) && !(gate?.isFinal && gate.passed);
  return { kind: needsFinalGate ? 'gate_final' : 'finish', task: task.plan.id };
}

/** From the person's verdict on a report to new tasks in the plan. */
function nextFeedbackStep(state: RunState): Action | null {
  if (openFeedback(state) !== undefined) {
    const last = state.own.attempts.at(-1);
    const isDesigned = last?.round === state.own.round && last.outcome?.kind === 'designed';
    return isDesigned ? { kind: 'add_phase' } : nextAttempt(null, 'feedback', 'designer', state);
  }
  const phase = state.phases.at(-1);
  if (phase?.isWritten === false) return { kind: 'write_phase' };
  if (!phase?.needsApproval) return null;
  const added = state.inputs.tasks.filter(({ id }) => id.startsWith(`fb${phase.round}-`));
  return { kind: 'stop', stop: feedbackApproval(added) };
}

function checkBase({ baseGate, base, inputs, spec }: RunState): Action | null {
  if (inputs.dialect === 'openspec' && spec.problems === null) return { kind: 'validate_spec' };
  if (baseGate === null) return { kind: 'gate_base' };
  return baseGate.red.length === 0 || baseGate.approved
    ? null
    : { kind: 'stop', stop: baseBroken(base.source, baseGate) };
}

function needsOffer({ pin, withPerson, finishedAt }: TaskWork): boolean {
  return pin !== null && finishedAt === null && (withPerson?.wip ?? null) === null;
}

/** The role whose tree is the newest. */
function authorOf({ attempts }: TaskWork): string {
  return attempts.findLast(({ outcome }) => outcome?.kind === 'worked')?.role ?? 'implementer';
}

/** Since the last other step of an agent, or since the person last cleared a stop. */
function reworksUsed({ attempts, countFrom }: TaskWork): number {
  const done = attempts
    .slice(countFrom.attempts)
    .filter(({ outcome }) => outcome?.kind === 'worked' || outcome?.kind === 'reviewed');
  return done.length - 1 - done.findLastIndex(({ step }) => step !== 'rework');
}
