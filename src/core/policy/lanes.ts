import { isFinished, isOpen, isStarted, openStops, type StartedTask } from '../state/queries.js';
import type { RunState, TaskState, WaitRecord } from '../state/state.js';
import { hostOf } from './ahead.js';
import { prerequisitesIn } from './independence.js';

/** Which tasks may move now. */
export interface RunnableTasks {
  /** Started, and held up by no stop or dependency. Those that go back on the stack come first. */
  moving: StartedTask[];
  /** Started on a task that is not finished, which each is paired with. */
  ahead: { task: StartedTask; host: StartedTask }[];
  /** Those of `moving` that wait for a time, and leave their lane to another task meanwhile. */
  idle: StartedTask[];
  /** Not started, and waiting for nothing but a lane, in the order in which they would start. */
  ready: TaskState[];
}

export function runnableTasks(state: RunState): RunnableTasks {
  const stopped = new Set(openStops(state).map(({ task }) => task));
  const open = state.tasks.filter(isOpen);
  const waitedFor = new Set(open.map(({ plan }) => plan.id));
  for (const { plan, joinedTo } of state.tasks)
    if (joinedTo !== null && waitedFor.has(joinedTo)) waitedFor.add(plan.id);
  const place = ({ plan }: TaskState): number =>
    state.queue.includes(plan.id) ? state.queue.indexOf(plan.id) : state.queue.length;
  // Work that was done once waits only for what was below it then, whatever the plan has gained since.
  const waits = (task: TaskState, id: string): boolean =>
    waitedFor.has(id) && (!task.isReopened || state.queue.slice(0, place(task)).includes(id));
  const prerequisitesOf = prerequisitesIn(state);
  const ahead = open
    .filter(isStarted)
    .flatMap((task) => [hostOf(task, state) ?? []].flat().map((host) => ({ task, host })));
  const free = open
    .filter((task) => !ahead.some((each) => each.task === task))
    .filter((task) => !stopped.has(task.plan.id) && !prerequisitesOf(task).some((id) => waits(task, id)))
    .sort((a, b) => place(a) - place(b));
  const head = free.find(({ plan }) => state.queue.includes(plan.id));
  const inTurn = free.filter((task) => task === head || !state.queue.includes(task.plan.id));
  const undelivered = state.tasks.filter(
    (task) => isFinished(task) && task.work?.milestone !== 'delivered' && !stopped.has(task.plan.id),
  );
  const moving = [...undelivered, ...inTurn.filter(({ plan }) => !plan.forPerson)].filter(isStarted);
  return {
    moving,
    ahead,
    idle: idleAmong(moving, state),
    ready: inTurn.filter((task) => !isStarted(task) || task.plan.forPerson),
  };
}

/** The wait that a task is in. An event after its end shows that it is over. */
export function waitOf({ plan }: TaskState, { waits, updatedAt }: RunState): WaitRecord | undefined {
  const wait = waits.findLast(({ task }) => task === plan.id);
  return wait !== undefined && wait.until > updatedAt ? wait : undefined;
}

/**
 * A new task needs the implementer first. It would only join a wait for that role's quota, and once a few have met its
 * outage, the next would too.
 */
function idleAmong(moving: readonly StartedTask[], state: RunState): StartedTask[] {
  const waitingFor = (fits: (wait: WaitRecord) => boolean): StartedTask[] =>
    moving.filter((task) => [waitOf(task, state) ?? []].flat().some(fits));
  return [
    ...waitingFor(({ role }) => role !== 'implementer'),
    ...waitingFor(({ role, kind }) => role === 'implementer' && kind === 'retry').slice(0, state.mode.jobs),
  ];
}

/** The lowest lane that no open task holds. A stopped task keeps its own, with its files and its conversation. */
export function freeLane({ tasks }: RunState): number {
  const held = new Set(tasks.filter(isOpen).map(({ work }) => work?.lane));
  let lane = 0;
  while (held.has(lane)) lane++;
  return lane;
}

/** The ready tasks that there is room for. Two that declare the same file do not run side by side. */
export function startable({ moving, idle, ready }: RunnableTasks, jobs: number): TaskState[] {
  const running: TaskState[] = [...moving];
  for (const task of ready.filter(({ plan }) => !plan.forPerson)) {
    const hasRoom =
      running.length - idle.length < jobs || (task.isReopened && running.every(({ isReopened }) => !isReopened));
    if (hasRoom && (task.isReopened || !running.some((other) => shareFiles(task, other)))) running.push(task);
  }
  return running.slice(moving.length);
}

export function shareFiles({ plan: { files: one } }: TaskState, { plan: { files: other } }: TaskState): boolean {
  const asFolder = (path: string): string => `/${path}/`.toLowerCase().replace(/\/\.?\/+/g, '/');
  if ([...one, ...other].includes('.')) return true;
  return one.map(asFolder).some((a) => other.map(asFolder).some((b) => a.startsWith(b) || b.startsWith(a)));
}
