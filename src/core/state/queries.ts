import type { GateResult, Pin, Point } from '../format/records.js';
import type { WorkResult } from '../format/results.js';
import type { PlanTask } from '../format/tasks.js';
import type { Attempt, AttemptHistory, Gate, RunState, StopRecord, TaskState, TaskWork, WaitRecord } from './state.js';

const PATHS_NAMED = 5;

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
  return id === null ? undefined : tasks.find(({ plan }) => plan.id === id);
}

/** An id that no task has, for one that pilot makes. */
export function freeTaskId(wanted: string, state: RunState): string {
  const isTaken = state.tasks.some(({ plan }) => plan.id.toLowerCase() === wanted.toLowerCase());
  return isTaken ? freeTaskId(`${wanted}b`, state) : wanted;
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

export type FailedGate = Gate & { task: string; result: GateResult };

export function failedGates({ tasks }: RunState): FailedGate[] {
  return tasks.flatMap((task) =>
    allWork(task)
      .flatMap(({ gates }) => gates)
      .flatMap(({ result, ...gate }) => (result?.passed === false ? { ...gate, result, task: task.plan.id } : [])),
  );
}

/** The id, and beside it what the plan now calls the task if that differs. */
export function nameOf({ id, writtenId }: PlanTask): string {
  return writtenId === undefined ? id : `${id} (${writtenId} in the plan)`;
}

/** Neither done, dropped nor part of another. */
export function isOpen(task: TaskState): boolean {
  return task.joinedTo === null && !task.dropped && (!task.plan.done || task.isReopened) && !isFinished(task);
}

/** All but a mend that came to nothing, which the person never asked for. */
export function listedTasks({ tasks }: RunState): TaskState[] {
  return tasks.filter(({ dropped }) => dropped !== 'given_up');
}

/** The steps of the work: a split task counts as its parts, and one that is dropped not at all. */
export function countedTasks(state: RunState): TaskState[] {
  return state.tasks.filter((task) => task.parts.length === 0 && taskStatus(state, task) !== 'dropped');
}

/** `dropped` names the tasks that the two counts leave out. */
export function progressOf(state: RunState): { done: number; total: number; dropped: string[] } {
  const tasks = listedTasks(state).filter(({ parts }) => parts.length === 0);
  const withStatus = (wanted: TaskStatus): string[] =>
    tasks.flatMap((task) => (taskStatus(state, task) === wanted ? task.plan.id : []));
  const dropped = withStatus('dropped');
  return { done: withStatus('done').length, total: tasks.length - dropped.length, dropped };
}

/** The person has ticked it while it was unfinished, so its work is on no branch. */
export function isSkipped(task: TaskState): boolean {
  return isStarted(task) && !isOpen(task) && !isFinished(task) && !task.dropped && task.joinedTo === null;
}

/** The tasks whose commands its gate runs. A mend may touch the work of any. */
export function gatedWith({ plan, origin }: TaskState, state: RunState): PlanTask[] {
  return origin?.kind === 'mend' ? [plan, ...finishedTasks(state).map((task) => task.plan)] : [plan];
}

export function dependentsOf({ tasks }: RunState, id: string): TaskState[] {
  return tasks.filter(({ plan, dropped }) => !dropped && plan.dependsOn.includes(id));
}

/** The finished tasks, from the bottom of the stack up. */
export function stackOf(state: RunState): StartedTask[] {
  const byId = new Map(state.tasks.filter(isStarted).map((task) => [task.plan.id, task]));
  return state.stack.flatMap((id) => byId.get(id) ?? []);
}

/** The tasks on the stack, and those on their way back to it. */
export function standingTasks(state: RunState): StartedTask[] {
  return stackOf({ ...state, stack: [...state.stack, ...state.queue] });
}

/** The stack, after the tasks that have been merged. */
export function finishedTasks(state: RunState): StartedTask[] {
  return stackOf({ ...state, stack: [...state.merged, ...state.stack] });
}

/** The open stops, then what `--keep-going` went past. */
export function needsPerson(state: RunState): StopRecord[] {
  return [...openStops(state), ...openCarried(state)];
}

/** What `--keep-going` went past and still needs a yes. One whose finding a later change has undone needs none. */
export function openCarried(state: RunState): StopRecord[] {
  return state.carried.filter(({ clearedAt, task, findings }) => {
    const { work, dropped } = findTask(state, task) ?? {};
    const standing = work ? lastOwnGate(work)?.findings : undefined;
    return clearedAt === null && !dropped && findings.every(({ id }) => standing?.some((finding) => finding.id === id));
  });
}

/** The run's branch for a task, or for `all` or `archive`. They share what comes before that with the base's. */
export function branchOf({ base }: RunState, suffix: string): string {
  return base.branch.replace(/base$/, '') + suffix;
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

/** Its newest tree is that of its last commit, as after a fix that was declined or given up. */
export function isAsCommitted(work: TaskWork): boolean {
  const { pin } = work.fallBackTo;
  return pin?.commit === work.commits.at(-1) && pin?.tree === pinOf(work).tree;
}

export function pinOf({ pin, branch }: TaskWork): Pin {
  if (pin === null) throw new Error(`No tree has been taken for ${branch}.`);
  return pin;
}

/**
 * Whether work that has not passed must first move to where the stack now stands, since the person may have mended there what
 * stopped it. It waits for those that are on their way back below it.
 */
export function needsEarlyReplay(task: StartedTask, state: RunState): boolean {
  const { plan, work } = task;
  const hasNotPassed = ['started', 'tree_taken', 'gate_failed'].includes(work.milestone);
  const isItsTurn = state.queue.length === 0 || state.queue.includes(plan.id);
  return hasNotPassed && isItsTurn && (work.isBehind || isOffTheStack(work) || lacksDependency(task, state));
}

/** It began on a commit under review, which is not on the stack. */
export function isOffTheStack({ headStart }: TaskWork): boolean {
  return headStart?.status === 'open' || headStart?.status === 'behind';
}

/** Something that it depends on has joined the stack above its start, as when the plan has gained a task before it. */
export function lacksDependency({ plan, work }: Pick<StartedTask, 'plan' | 'work'>, state: RunState): boolean {
  const above = state.stack.slice(state.stack.findLastIndex((id) => branchOf(state, id) === work.start.branch) + 1);
  return above.length > 0 && plan.dependsOn.some((id) => above.includes(findTask(state, id)?.joinedTo ?? id));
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

export function stopNamed(name: string, { stops, carried }: RunState): StopRecord | undefined {
  const [, isCarried, number] = /^(c?)([1-9]\d*)$/.exec(name) ?? [];
  return (isCarried ? carried : stops)[Number(number) - 1];
}

/** The branch that the base follows. `configured` is `base_branch`, which does not apply on top of another plan. */
export function sourceBranch({ base }: RunState, configured: string | null): string {
  return base.stackedOn === undefined ? (configured ?? base.source) : base.source;
}

/** The latest wait of each task, if that has not ended. */
export function currentWaits({ waits }: RunState, now: number): WaitRecord[] {
  return [...new Map(waits.map((wait) => [wait.task, wait])).values()].filter(({ until }) => Date.parse(until) > now);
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
export function workResults({ attempts }: Pick<TaskWork, 'attempts'>): WorkResult[] {
  return attempts.flatMap(({ outcome, isDiscarded }) =>
    outcome?.kind === 'worked' && !isDiscarded ? outcome.result : [],
  );
}

export function leftForPerson(work: TaskWork): string[] {
  return workResults(work).flatMap((result) => result.left_for_person);
}

/** What the implementer said of the task and of its last rework, and what the person did. A fix tells only of itself. */
export function summaryOf(work: TaskWork): string {
  const firstReview = work.attempts.findIndex(({ step }) => step === 'review');
  const end = firstReview === -1 ? work.attempts.length : firstReview;
  // What an agent said of work that the person then had to mend is no longer true.
  const start = work.handEdits.findLast(({ isMend, attempts }) => isMend && attempts <= end)?.attempts ?? 0;
  const attempts = work.attempts.slice(start, end);
  const summaries = (isRework: boolean): string[] =>
    workResults({ attempts: attempts.filter(({ step }) => (step === 'rework') === isRework) }).map(
      ({ summary }) => summary,
    );
  const whole = [...new Set(summaries(false))];
  const reworked = summaries(true)
    .slice(-1)
    .filter((summary) => summary !== '' && !whole.includes(summary));
  const own = [...whole, ...reworked.map((summary) => (whole.length === 0 ? summary : `In a rework: ${summary}`))];
  const amended = work.amendments.flatMap(({ outcome }) => (outcome?.hasChanged ? `Amended: ${outcome.said}` : []));
  return [...own, ...new Set(amended), ...work.handEdits.map(describeHandEdit)].filter(Boolean).join(' ');
}

export function describeHandEdit({ paths, subjects, isMend }: TaskWork['handEdits'][number]): string {
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : '';
  const place = paths.length === 0 ? '' : `, in ${paths.slice(0, PATHS_NAMED).join(', ')}${more}`;
  const what = subjects.length === 0 ? '' : `: ${subjects.map((subject) => `"${subject}"`).join(', ')}`;
  return `${isMend ? 'Mended' : 'Added to'} by hand${place}${what}.`;
}

export type Label = 'unapproved' | 'unreviewed' | 'unverified';

/** What a reader should know before trusting a finished task. */
export function labelsOf(work: TaskWork): Label[] {
  if (work.finishedAt === null) return [];
  return [
    ...(work.unapproved || work.reviews.at(-1)?.result.verdict === 'request_changes' ? (['unapproved'] as const) : []),
    ...(work.reviews.at(-1)?.commit === tipOf(work) ? [] : (['unreviewed'] as const)),
    ...(lastOwnGate(work)?.unverified.length ? (['unverified'] as const) : []),
  ];
}
