import type { PlanTask } from '../../core/format/tasks.js';
import { isFinished, isOpen, openStop } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { groupBy } from '../../support/group.js';
import type { Plan } from '../plan.js';
import { unusedId } from '../tasks/ids.js';
import { contentOf, covers, isAtLeast, type Likeness, likenessOf, titlesOf } from './likeness.js';
import { countAgreeing, hasAlike } from './shared-titles.js';

// Which task of an edited plan is which of the run's. Content decides, and a written id only chooses among equals.

/** A task that the run has, or has worked on. */
interface Known {
  plan: PlanTask;
  /** Its work has passed, so whatever is taken for it will not run, and will be ticked. */
  isDone: boolean;
  hasWork: boolean;
  /** It will be implemented, or the person is looking at it, so its words may change a good deal. */
  takesRewording: boolean;
  /** It has left the plan. */
  isGone: boolean;
}

/** Gives the tasks of an edited plan the ids that they had, and new ones an id that the run has never used. */
export function withKnownIds(tasks: readonly PlanTask[], state: RunState, known = knownIn(state)): PlanTask[] {
  const matches = matchesOf(tasks, known);
  const taken = new Set(state.tasks.map(({ plan }) => plan.id.toLowerCase()));
  const ids = new Map(tasks.map((task) => [task.id, matches.get(task)?.plan.id]));
  // Those whose written id is free go first, so that none loses it to another's stand-in.
  const unmatched = tasks.filter((task) => !matches.has(task));
  const isFree = new Set(unmatched.filter(({ id }) => !taken.has(id.toLowerCase())));
  for (const { id } of isFree) taken.add(id.toLowerCase());
  for (const task of unmatched) ids.set(task.id, isFree.has(task) ? task.id : unusedId(task.id, taken));
  const idOf = (id: string): string => ids.get(id) ?? id;
  return tasks.map((task) => ({
    ...task,
    id: idOf(task.id),
    ...(idOf(task.id) === task.id ? {} : { writtenId: task.id }),
    dependsOn: task.dependsOn.map(idOf),
    ...(task.needs && { needs: task.needs.map(idOf) }),
  }));
}

/** For a plan that has only gained tasks. They are new even where they read like one that has left it. */
export function withAddedIds(tasks: readonly PlanTask[], state: RunState): PlanTask[] {
  return withKnownIds(
    tasks,
    state,
    knownIn(state).filter(({ isGone }) => !isGone),
  );
}

/** The finished task that this new one may be a rewording of. Only the person can tell. */
export function lookalikeOf(task: PlanTask, finished: readonly PlanTask[]): PlanTask | undefined {
  return finished.find((plan) => isAtLeast(overlapOf(task, plan), 'alike'));
}

/** Whether the plan has so little in common with the run's that it is no edit of that. Both may be read in any grouping. */
export function isAnotherPlan(plan: Plan, state: RunState): boolean {
  const before = state.inputs.tasks.flatMap(titlesOf);
  const after = plan.tasks.flatMap(titlesOf);
  const shared = countAgreeing(before, after);
  const isSpent = state.merged.length > 0 && state.stack.length === 0 && !state.tasks.some(isOpen);
  // Two plans may well share a task such as "Update the docs".
  if (isSpent || plan.title !== state.inputs.title) return shared * 2 <= Math.min(before.length, after.length);
  return shared === 0 && !hasAlike(before, after);
}

/** Whether a plan in another file is the run's, beyond doubt. */
export function isSamePlan(plan: Plan, { inputs }: RunState): boolean {
  const [before, after] = [inputs.tasks.flatMap(titlesOf), plan.tasks.flatMap(titlesOf)];
  const shared = countAgreeing(before, after);
  return shared === before.length
    ? plan.title === inputs.title || shared * 2 > after.length
    : shared * 2 > Math.max(before.length, after.length);
}

function knownIn(state: RunState): Known[] {
  const { inputs, tasks } = state;
  const byId = new Map(tasks.map((task) => [task.plan.id, task]));
  const ids = new Set(inputs.tasks.map(({ id }) => id));
  const gone = tasks.flatMap(({ plan, origin }) => (origin === null && !ids.has(plan.id) ? plan : []));
  return [...inputs.tasks, ...gone].map((plan) => {
    const task = byId.get(byId.get(plan.id)?.joinedTo ?? plan.id);
    const isDone = task !== undefined && (isFinished(task) || (task.isReopened && task.work !== null));
    const takesRewording = (task?.work?.milestone ?? 'started') === 'started' || openStop(state, plan.id) !== undefined;
    return { plan, isDone, takesRewording, hasWork: Boolean(task?.work), isGone: !ids.has(plan.id) };
  });
}

function matchesOf(tasks: readonly PlanTask[], known: readonly Known[]): Map<PlanTask, Known> {
  const current = known.filter(({ isGone }) => !isGone);
  const shapeOf = (task: PlanTask): string => task.items.join() + contentOf(task);
  if (tasks.map(shapeOf).join() === current.map(({ plan }) => shapeOf(plan)).join())
    return new Map(tasks.flatMap((task, index) => (current[index] ? [[task, current[index]] as const] : [])));

  const matches = new Map<PlanTask, Known>();
  const free = new Set(known);
  const pair = (task: PlanTask, owner: Known | undefined): void => {
    if (owner !== undefined && free.delete(owner)) matches.set(task, owner);
  };
  const left = (): PlanTask[] => tasks.filter((task) => !matches.has(task));
  // Work that has left the plan is not brought back by an open box, which asks for more.
  const isEligible = (task: PlanTask, { isGone, isDone }: Known): boolean => task.done || !(isGone && isDone);
  const hasId = (task: PlanTask, { plan }: Known): boolean => (plan.writtenId ?? plan.id) === task.id;
  const areBothDone = (task: PlanTask, { plan, isDone }: Known): boolean => task.done && (isDone || plan.done);

  const byContent = groupBy(known, ({ plan }) => contentOf(plan));
  const byId = groupBy(known, ({ plan }) => plan.writtenId ?? plan.id);
  const ranks = new Map(known.map((each, index) => [each, index]));
  const pairSame = (fits: (task: PlanTask, owner: Known) => boolean, lookUp: 'by id' | 'by content'): void => {
    for (const task of left()) {
      const content = contentOf(task);
      const candidates = (lookUp === 'by content' ? byContent.get(content) : byId.get(task.id)) ?? [];
      pair(
        task,
        candidates.find(
          (each) => free.has(each) && isEligible(task, each) && fits(task, each) && contentOf(each.plan) === content,
        ),
      );
    }
  };
  const pairClose = (least: Likeness, fits: (task: PlanTask, owner: Known) => boolean): void => {
    const worked = [...free].filter(({ hasWork }) => hasWork);
    const fitting = (task: PlanTask): Known[] =>
      [...worked, ...(byId.get(task.id) ?? []).filter(({ hasWork }) => !hasWork)]
        .filter((each) => free.has(each) && isEligible(task, each) && fits(task, each) && canBe(task, each, least))
        .sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    for (const task of left())
      pair(
        task,
        fitting(task).find((each) => hasId(task, each)),
      );
    // With neither its words nor its number as they were, a task is told only by having no rival.
    const claims = left().flatMap((task) => fitting(task).map((owner) => ({ task, owner })));
    const [byTask, byOwner] = [groupBy(claims, ({ task }) => task), groupBy(claims, ({ owner }) => owner)];
    for (const { task, owner } of claims) {
      const isSure = least === 'agrees' || (task.done && owner.isDone);
      if (isSure && byTask.get(task)?.length === 1 && byOwner.get(owner)?.length === 1) pair(task, owner);
    }
  };
  const any = (): boolean => true;

  // Finished work belongs to a ticked box before any open one, which may be a copy that asks for more.
  pairSame(areBothDone, 'by id');
  pairSame(areBothDone, 'by content');
  pairClose('agrees', (task, each) => areBothDone(task, each) && !byContent.has(contentOf(task)));
  pairSame(any, 'by id');
  pairSame(any, 'by content');
  pairClose('agrees', any);
  pairClose('alike', any);
  return matches;
}

/** Work that is done stands for an open task only if it covers all of it. Other work is reviewed as the task now reads. */
function canBe(task: PlanTask, { plan, isDone, takesRewording }: Known, least: Likeness): boolean {
  if (!isAtLeast(overlapOf(task, plan), least)) return false;
  if (task.done) return true;
  if (!isDone) return takesRewording || least === 'agrees';
  return covers(plan, task);
}

/** The likeness of the closest pair of items, one from each task. */
function overlapOf(task: PlanTask, other: PlanTask): Likeness {
  const all = titlesOf(other).flatMap((before) => titlesOf(task).map((after) => likenessOf(before, after)));
  return all.reduce((best, each) => (isAtLeast(each, best) ? each : best), 'other');
}
