import { groupBy } from '../../support/group.js';
import { openStop } from '../state/queries.js';
import { replanOf } from '../state/recovery.js';
import type { RunState, TaskState } from '../state/state.js';

// Which tasks go on past a stuck one, because the designer has called them independent of it.

interface Judgement {
  stuck: string;
  /** The stuck task, and what still waits for it. */
  held: Set<string>;
  freed: Set<string>;
  /** It, or a part of it, waits for the person. Until then the plan's order holds. */
  isStopped: boolean;
}

/** Gives the ids that a task waits for. Those are its dependencies, unless it or one of them goes past a stuck task. */
export function prerequisitesIn(state: RunState): (task: TaskState) => readonly string[] {
  const judgements = judgementsIn(state);
  if (judgements.length === 0 && !state.tasks.some(wentAhead)) return ({ plan }): string[] => plan.dependsOn;
  const byId = new Map(state.tasks.map((task) => [task.plan.id, task]));
  return (task): string[] => {
    const passed = judgements.filter((judgement) => frees(judgement, task));
    const isPassed = (id: string): boolean => passed.some(({ held }) => held.has(id));
    const reached = new Set(task.plan.dependsOn);
    for (const id of reached) {
      // That a task which went ahead is done says nothing of those before it.
      if (isPassed(id) || wentAhead(byId.get(id)))
        for (const next of byId.get(id)?.plan.dependsOn ?? []) reached.add(next);
    }
    return [...reached].filter((id) => !isPassed(id));
  };
}

/** The stuck tasks that this one would go past, if it started now. */
export function passedBy(id: string, state: RunState): string[] {
  return judgementsIn(state).flatMap(({ stuck, freed, isStopped }) => (isStopped && freed.has(id) ? stuck : []));
}

/** The tasks that come after this one, directly or not, in the plan's order. */
export function tasksBehind(id: string, { tasks }: RunState): TaskState[] {
  const edges = tasks.flatMap(({ plan }) => plan.dependsOn.map((from) => ({ from, to: plan.id })));
  const dependents = groupBy(edges, ({ from }) => from);
  const reached = new Set([id]);
  for (const each of reached) for (const { to } of dependents.get(each) ?? []) reached.add(to);
  return tasks.filter(({ plan }) => plan.id !== id && reached.has(plan.id));
}

function judgementsIn(state: RunState): Judgement[] {
  return state.tasks.flatMap(({ plan, work, parts }) => {
    const independent = work?.rungs.length ? (replanOf(work)?.independent ?? []) : [];
    if (independent.length === 0) return [];
    const later = tasksBehind(plan.id, state);
    const behind = later.map((task) => task.plan);
    const isNamed = ({ plan, origin }: TaskState): boolean =>
      independent.includes(origin?.kind === 'part' ? origin.of : plan.id);
    const held = new Set([plan.id, ...later.flatMap((task) => (isNamed(task) ? [] : task.plan.id))]);
    // What the author has said that a task needs outranks the designer.
    for (const id of held) for (const each of behind) if (each.needs?.includes(id)) held.add(each.id);
    const freed = new Set(behind.map(({ id }) => id).filter((id) => !held.has(id)));
    const isStopped = [plan, ...parts].some(({ id }) => openStop(state, id) !== undefined);
    return { stuck: plan.id, held, freed, isStopped };
  });
}

function frees({ stuck, freed, isStopped }: Judgement, { plan, work }: TaskState): boolean {
  return freed.has(plan.id) && (isStopped || work?.aheadOf.includes(stuck) === true);
}

function wentAhead(task: TaskState | undefined): boolean {
  return Boolean(task?.work?.aheadOf.length);
}
