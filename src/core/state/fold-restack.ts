import type { Restack } from '../format/records.js';
import { withAmendments } from './amendments.js';
import { withLift } from './fold-task.js';
import { dependentsOf } from './queries.js';
import type { RunState, TaskState } from './state.js';

/** Takes the lowest task that is affected off the stack, with all above it. They go back one by one, each through its gate. */
export function foldRestack(state: RunState, restack: Restack, at: string): Partial<RunState> {
  const { merged, dropped, amended = [] } = restack;
  const redone = restack.redone.map(({ task }) => task);
  const returning = state.tasks.flatMap(({ plan, dropped, parts }) =>
    (dropped || parts.length > 0) && redone.includes(plan.id) ? plan.id : [],
  );
  const needing = (id: string): string[] => dependentsOf(state, id).map(({ plan }) => plan.id);
  const affected = new Set([
    ...merged,
    ...dropped,
    ...redone,
    ...[...restack.adopted, ...amended].map(({ task }) => task),
    ...returning.flatMap(needing),
  ]);
  const lowest = restack.base === null ? state.stack.findIndex((id) => affected.has(id)) : 0;
  const [stack, lifted] = lowest === -1 ? [state.stack, []] : [state.stack.slice(0, lowest), state.stack.slice(lowest)];
  // A dropped task comes back below those that depend on it.
  const inOrder = [...lifted, ...state.queue, ...redone].flatMap((id) => [
    ...returning.filter((each) => needing(each).includes(id)),
    id,
  ]);
  const queue = [...new Set(inOrder)].filter((id) => ![...merged, ...dropped].includes(id));
  const isOver = (task: string | null): boolean => task !== null && [...merged, ...dropped, ...redone].includes(task);
  const close = (stops: RunState['stops']): RunState['stops'] =>
    stops.map((stop) => (stop.clearedAt === null && isOver(stop.task) ? { ...stop, clearedAt: at } : stop));

  const change = (task: TaskState): TaskState => {
    const { id } = task.plan;
    const work =
      task.work &&
      withAmendments(
        task.work,
        amended.filter((each) => each.task === id),
      );
    if (dropped.includes(id)) return { ...task, dropped: 'by_command', work: work && withLift(work, []) };
    const adoptions = restack.adopted.filter((each) => each.task === id);
    const [tips, adopted] = [
      [...task.tips, ...adoptions.map(({ tip }) => tip)],
      adoptions.flatMap(({ commits }) => commits),
    ];
    if (redone.includes(id))
      return {
        ...task,
        tips,
        dropped: false,
        isReopened: true,
        redoNote: restack.redone.find((each) => each.task === id)?.note ?? '',
        ...(task.parts.length > 0 && { parts: [], joinedTo: null }),
        work: null,
        earlier: [...task.earlier, ...(work ? [work] : [])],
      };
    if (work === null) return task;
    if (merged.includes(id))
      return {
        ...task,
        tips,
        work: { ...work, lane: null, isJoining: false, milestone: 'delivered', finishedAt: work.finishedAt ?? at },
      };
    if (lifted.includes(id)) return { ...task, tips, isReopened: true, work: withLift(work, adopted) };
    const isBehind = work.isBehind || (work.finishedAt === null && (restack.base !== null || lifted.length > 0));
    return { ...task, tips, work: { ...work, isBehind, adopted: [...work.adopted, ...adopted] } };
  };
  return {
    ...(restack.base === null ? {} : { baseGate: null }),
    base: { ...(restack.isUnstacked ? unstacked(state.base) : state.base), commit: restack.base ?? state.base.commit },
    stack,
    queue,
    merged: [...state.merged, ...merged],
    restackRequests: state.restackRequests.filter(
      ({ task, note }) => !isOver(task) && !amended.some((each) => each.task === task && each.note === note),
    ),
    tasks: state.tasks.map(change),
    stops: close(state.stops),
    carried: close(state.carried),
    notes: [
      ...state.notes,
      ...restack.redone.filter(({ note }) => note !== '').map(({ task, note }) => ({ task, text: note })),
    ],
  };
}

export function unstacked({ stackedOn, ...base }: RunState['base']): RunState['base'] {
  return { ...base, source: stackedOn?.source ?? base.source };
}
