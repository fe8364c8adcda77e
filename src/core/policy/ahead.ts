import {
  findTask,
  isOpen,
  isStarted,
  lacksDependency,
  openStop,
  type StartedTask,
  topOfStack,
} from '../state/queries.js';
import { budgetToSpend } from '../state/spend.js';
import type { RunState, TaskState } from '../state/state.js';
import type { Action } from './actions.js';
import { prerequisitesIn } from './independence.js';

// `--ahead`. While a task, the host, is reviewed, the next one is implemented and gated on the host's commit. It is reviewed
// only once the host has finished, and so as it will stand.

/** The review that is under way, and the fix that it may call for, have the first claim on the budget. */
const STEPS_RESERVED = 2;

/** The unfinished task that this one stays on top of. One that has stopped holds back only what depends on it. */
export function hostOf(task: StartedTask, state: RunState): StartedTask | undefined {
  const host = livingHost(task, state);
  return host && (openStop(state, host.plan.id) === undefined || prerequisitesOf(task, state).includes(host.plan.id))
    ? host
    : undefined;
}

/** Work on a task that has been dropped, skipped, split or redone since is thrown away. */
export function lostHeadStart(task: StartedTask, state: RunState): Action | null {
  return task.work.headStart?.status === 'open' && livingHost(task, state) === undefined
    ? startOver(task, state)
    : null;
}

/** Without its head start the task would have met no conflict, so that is no reason to wake the person. */
export function startOverInstead(action: Action, task: StartedTask, state: RunState): Action {
  const { headStart, reviews, handEdits } = task.work;
  const isConflict = action.kind === 'stop' && action.stop.reason === 'conflict' && action.stop.step === 'gate';
  return isConflict && headStart?.status === 'replayed' && reviews.length + handEdits.length === 0
    ? startOver(task, state)
    : action;
}

/** Whether a task may take this step before its host has finished. Stops and rungs wait, since the host's fix may be the cure. */
export function mayGoAhead(action: Action, task: StartedTask, host: StartedTask, state: RunState): boolean {
  if (!state.mode.ahead || openStop(state, host.plan.id) !== undefined || openStop(state, task.plan.id) !== undefined)
    return false;
  if (host.work.commits.at(-1) !== task.work.start.commit || !needsOnly(host, task, state)) return false;
  return action.kind === 'attempt'
    ? ['implement', 'rework'].includes(action.step) && hasMoney(state)
    : ['gate', 'commit'].includes(action.kind);
}

/** The start of one more task, on one of those that are about to be reviewed. `taken` are the tasks at work or starting. */
export function headStartOn(
  reviewed: readonly StartedTask[],
  taken: readonly TaskState[],
  clashes: (task: TaskState, other: TaskState) => boolean,
  state: RunState,
): Action[] {
  if (!state.mode.ahead || reviewed.length === 0 || state.queue.length > 0 || !hasMoney(state)) return [];
  const open = state.tasks.filter(isOpen);
  const hosts = reviewed.filter(
    ({ plan }) => !open.some(({ work }) => work?.headStart?.status === 'open' && work.headStart.on === plan.id),
  );
  for (const host of hosts) {
    const next = open.find(
      (task) =>
        task.work === null &&
        !task.plan.forPerson &&
        !taken.includes(task) &&
        needsOnly(host, task, state) &&
        !lacksDependency({ plan: task.plan, work: host.work }, state) &&
        !taken.some((other) => other !== host && clashes(task, other)),
    );
    if (next !== undefined) return [{ kind: 'start', task: next.plan.id, on: host.plan.id }];
  }
  return [];
}

function livingHost({ work: { headStart } }: StartedTask, state: RunState): StartedTask | undefined {
  if (headStart?.status !== 'open') return undefined;
  const host = findTask(state, headStart.on);
  if (host === undefined || !isStarted(host) || !isOpen(host) || host.earlier.length !== headStart.redos)
    return undefined;
  // An edit of the plan has put something before it, which may be this very task.
  return prerequisitesOf(host, state).length === 0 ? host : undefined;
}

function needsOnly(host: StartedTask, task: TaskState, state: RunState): boolean {
  return prerequisitesOf(task, state).every((id) => id === host.plan.id);
}

/** The unfinished tasks that it waits for. One that is part of another counts as that other. */
function prerequisitesOf(task: TaskState, state: RunState): string[] {
  return prerequisitesIn(state)(task).flatMap((id) => {
    const own = findTask(state, id);
    const whole = findTask(state, own?.joinedTo ?? null) ?? own;
    return whole !== undefined && whole.plan.id !== task.plan.id && isOpen(whole) ? whole.plan.id : [];
  });
}

function hasMoney(state: RunState): boolean {
  return (budgetToSpend(state, STEPS_RESERVED) ?? 1) > 0;
}

function startOver({ plan: { id: task } }: StartedTask, state: RunState): Action {
  return { kind: 'give_up', task, event: { type: 'head_start_lost', task, start: topOfStack(state) } };
}
