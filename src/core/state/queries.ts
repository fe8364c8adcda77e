import type { GateResult, Pin, Point } from '../format/records.js';
import type { WorkResult } from '../format/results.js';
import type { PlanTask } from '../format/tasks.js';
import type { Attempt, AttemptHistory, RunState, StopRecord, TaskState, TaskWork, WaitRecord } from './state.js';

export type TaskStatus = 'pending' | 'running' | 'stopped' | 'done' | 'dropped';

export interface StartedTask extends TaskState {
  work: TaskWork;
}

export function taskStatus(state: RunState, task: TaskState): TaskStatus {
  const host = findTask(state, task.joinedTo);
  if (host !== undefined) return taskStatus(state, host);
  if (task.dropped) return 'dropped';
  if (openStop(state, task.plan.id) !== undefined) return 'stopped';
  if (!isOpen(task)) return 'done';
  return task.work === null ? 'pending' : 'running';
}

/** Finished by pilot, as opposed to ticked by the person. */
export function isFinished(task: TaskState): boolean {
  return task.work !== null && task.work.finishedAt !== null;
}

export function isStarted(task: TaskState): task is StartedTask {
  return task.work !== null;
}

export function findTask({ tasks }: RunState, id: string | null): TaskState | undefined {
  return tasks.find(({ plan }) => plan.id === id);
}

export function startedTask(state: RunState, id: string): StartedTask {
  const task = findTask(state, id);
  if (task === undefined || !isStarted(task)) throw new Error(`Task ${id} has not started.`);
  return task;
}

export function historyOf(state: RunState, task: string | null): AttemptHistory {
  return task === null ? state.own : startedTask(state, task).work;
}

export function allWork({ earlier, work }: TaskState): TaskWork[] {
  return work === null ? earlier : [...earlier, work];
}

/** Every attempt of the run, in the order in which they began. */
export function allAttempts({ tasks, own }: RunState): (Attempt & { task: string | null })[] {
  return [
    ...tasks.flatMap((task) =>
      allWork(task).flatMap(({ attempts }) => attempts.map((attempt) => ({ ...attempt, task: task.plan.id }))),
    ),
    ...own.attempts.map((attempt) => ({ ...attempt, task: null })),
  ].sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
}

/** As the plan has them, and those that pilot worked on before they left it. */
export function knownTasks({ inputs, tasks }: RunState): PlanTask[] {
  const ids = new Set(inputs.tasks.map(({ id }) => id));
  return [...inputs.tasks, ...tasks.map(({ plan }) => plan).filter(({ id }) => !ids.has(id))];
}

/** Neither done, dropped nor part of another. */
export function isOpen(task: TaskState): boolean {
  return task.joinedTo === null && !task.dropped && (!task.plan.done || task.isReopened) && !isFinished(task);
}

export function dependentsOf({ tasks }: RunState, id: string): TaskState[] {
  return tasks.filter(({ plan, dropped }) => !dropped && plan.dependsOn.includes(id));
}

/** The finished tasks, from the bottom of the stack up. */
export function stackOf(state: RunState): StartedTask[] {
  const byId = new Map(state.tasks.filter(isStarted).map((task) => [task.plan.id, task]));
  return state.stack.flatMap((id) => byId.get(id) ?? []);
}

/** The stack, after the tasks that have been merged. */
export function finishedTasks(state: RunState): StartedTask[] {
  return stackOf({ ...state, stack: [...state.merged, ...state.stack] });
}

/** The open stops, then what `--keep-going` went past. */
export function needsPerson(state: RunState): StopRecord[] {
  return [...openStops(state), ...openCarried(state)];
}

/** One whose finding a later change has undone needs nobody. */
export function openCarried(state: RunState): StopRecord[] {
  return state.carried.filter(({ clearedAt, task, findings }) => {
    const { work, dropped } = findTask(state, task) ?? {};
    const standing = work ? lastOwnGate(work)?.findings : undefined;
    return clearedAt === null && !dropped && findings.every(({ id }) => standing?.some((finding) => finding.id === id));
  });
}

/** Where the next task starts. */
export function topOfStack(state: RunState): Point {
  const top = state.stack.at(-1);
  if (top === undefined) return { branch: state.base.branch, commit: state.base.commit };
  const { work } = startedTask(state, top);
  return { branch: work.branch, commit: tipOf(work) };
}

export function tipOf(work: TaskWork): string {
  return work.commits.at(-1) ?? work.start.commit;
}

export function pinOf({ pin, branch }: TaskWork): Pin {
  if (pin === null) throw new Error(`No tree has been taken for ${branch}.`);
  return pin;
}

/** What the next agent starts from. */
export function newestCommit(work: TaskWork): string {
  return work.pin?.commit ?? work.start.commit;
}

/** A stop of the whole run comes first, since no task's can be cleared before it. */
export function openStops(state: RunState): StopRecord[] {
  const open = state.stops.filter((stop) => stop.clearedAt === null);
  return open.sort((a, b) => Number(a.task !== null) - Number(b.task !== null));
}

export function openStop(state: RunState, task: string | null): StopRecord | undefined {
  return state.stops.find((stop) => stop.clearedAt === null && stop.task === task);
}

/** What `--stop` calls it: 1 for the run's first stop, and c1 for the first that `--keep-going` went past. */
export function stopName(stop: StopRecord, { stops, carried }: RunState): string {
  return carried.includes(stop) ? `c${carried.indexOf(stop) + 1}` : String(stops.indexOf(stop) + 1);
}

export function currentWait({ waits }: RunState, now: number): WaitRecord | undefined {
  return waits.findLast(({ until }) => Date.parse(until) > now);
}

export function lastGate(work: TaskWork): GateResult | undefined {
  return work.gates.findLast(({ result }) => result !== null)?.result ?? undefined;
}

/** The last gate that read the task's diff, which the plan's final one does not. */
export function lastOwnGate(work: TaskWork): GateResult | undefined {
  return work.gates.findLast(({ result }) => result?.isFinal === false)?.result ?? undefined;
}

/** The results of the task's completed implement, rework and fix steps, oldest first. */
export function workResults(work: TaskWork): WorkResult[] {
  return work.attempts.flatMap(({ outcome }) => (outcome?.kind === 'worked' ? outcome.result : []));
}

export function leftForPerson(work: TaskWork): string[] {
  return workResults(work).flatMap((result) => result.left_for_person);
}

/** The implementer's last word on the task. A fix's summary tells only of that fix. */
export function summaryOf(work: TaskWork): string {
  const firstReview = work.attempts.findIndex(({ step }) => step === 'review');
  const attempts = firstReview === -1 ? work.attempts : work.attempts.slice(0, firstReview);
  return workResults({ ...work, attempts }).at(-1)?.summary ?? '';
}

export type Label = 'unapproved' | 'unreviewed' | 'unverified';

/** What a reader should know before trusting a finished task. */
export function labelsOf(work: TaskWork): Label[] {
  if (work.finishedAt === null) return [];
  return [
    ...(work.unapproved ? (['unapproved'] as const) : []),
    ...(work.reviews.at(-1)?.commit === tipOf(work) ? [] : (['unreviewed'] as const)),
    ...(lastOwnGate(work)?.unverified.length ? (['unverified'] as const) : []),
  ];
}
