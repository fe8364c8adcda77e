import type { Stop } from '../format/records.js';
import { failureOf } from '../state/attempts.js';
import { findTask, isOpen, isStarted, openStops, type StartedTask } from '../state/queries.js';
import type { RunState, TaskState } from '../state/state.js';
import type { Action } from './actions.js';
import { headStartOn, mayGoAhead } from './ahead.js';
import { checkBase, closingSteps, nextFeedbackStep } from './decide-plan.js';
import { nextStep } from './decide-task.js';
import { carriedInstead } from './keep-going.js';
import { type RunnableTasks, runnableTasks, shareFiles, startable, waitOf } from './lanes.js';
import { humanTask } from './stops.js';

const AT_THE_STACK: Action['kind'][] = ['replay', 'gate_final', 'finish', 'deliver'];

/**
 * What to do next, from the state alone: at most one action for each task, or one for the whole plan. An empty list
 * ends the run: it has finished, or it waits for a person.
 */
export function decide(state: RunState): Action[] {
  if (state.pause !== null) return [];
  const stops = openStops(state);
  const offers = state.tasks
    .filter(isStarted)
    .filter((task) => stops.some((stop) => stop.task === task.plan.id) && needsOffer(task))
    .map(({ plan }): Action => ({ kind: 'offer', task: plan.id }));
  if (stops.some(({ task }) => task === null)) return offers;
  if (state.restackRequests.length > 0) return [{ kind: 'restack' }];
  const feedback = nextFeedbackStep(state);
  if (feedback !== null) return [feedback];

  const runnable = runnableTasks(state);
  const isHalted = stops.some((stop) => haltsNewWork(stop, state));
  const starts = isHalted ? [] : startable(runnable, state.mode.jobs);
  if (runnable.moving.length + starts.length > 0) {
    const base = checkBase(state);
    if (base !== null) return [base];
    const steps = stepsOf(runnable.moving, state);
    return [
      ...offers,
      ...steps,
      ...starts.map(({ plan }): Action => ({ kind: 'start', task: plan.id })),
      ...(isHalted ? [] : stepsAhead(runnable, steps, starts, state)),
    ];
  }
  const forPerson = runnable.ready.filter(({ plan }) => plan.forPerson);
  if (stops.length + forPerson.length > 0)
    return [...offers, ...forPerson.map(({ plan }): Action => ({ kind: 'stop', stop: humanTask(plan) }))];
  return state.tasks.some(isOpen) ? [] : closingSteps(state);
}

/** Every other task would meet these too. */
function haltsNewWork({ reason, task }: Stop, state: RunState): boolean {
  const last = findTask(state, task)?.work?.attempts.at(-1);
  const isBalance = reason === 'agent_failed' && last !== undefined && failureOf(last)?.cause === 'balance';
  return reason === 'auth' || reason === 'budget' || isBalance;
}

/** Tasks join the stack one at a time. One that has begun to, or that was on it before, holds the others back. */
function stepsOf(moving: readonly StartedTask[], state: RunState): Action[] {
  const steps = moving.map((task) => ({ task, action: carriedInstead(nextStep(task, state), state) }));
  const isAtStack = ({ action }: (typeof steps)[number]): boolean => AT_THE_STACK.includes(action.kind);
  const joiner =
    steps.find(({ action }) => action.kind === 'deliver') ??
    steps.find(({ task }) => task.work.isJoining) ??
    steps.find(({ task }) => state.queue.includes(task.plan.id)) ??
    steps.find(isAtStack);
  const due = steps.filter((step) => step === joiner || !isAtStack(step));
  const crowdedOut = due.filter(({ task }) => waitOf(task, state) === undefined).slice(state.mode.jobs);
  return due.filter((step) => !crowdedOut.includes(step)).map(({ action }) => action);
}

/** They come last, so that they get a lane, a sign-in or quota only when the others have theirs. */
function stepsAhead(
  { moving, ahead }: RunnableTasks,
  steps: readonly Action[],
  starts: readonly TaskState[],
  state: RunState,
): Action[] {
  const isReviewed = ({ plan }: StartedTask): boolean =>
    steps.some((action) => action.kind === 'attempt' && action.task === plan.id && action.step === 'review');
  const taken = [...moving, ...starts, ...ahead.map(({ task }) => task)];
  return [
    ...ahead.flatMap(({ task, host }) =>
      [nextStep(task, state)].filter((action) => mayGoAhead(action, task, host, state)),
    ),
    ...headStartOn(moving.filter(isReviewed), taken, shareFiles, state),
  ];
}

function needsOffer({ work: { pin, withPerson, finishedAt } }: StartedTask): boolean {
  return pin !== null && finishedAt === null && (withPerson?.wip ?? null) === null;
}
