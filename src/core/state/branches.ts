import type { Point } from '../format/records.js';
import { openStop, stackOf, tipOf } from './queries.js';
import type { RunState } from './state.js';

/** The branches that pilot has put in the person's repository and still points to, with the task whose work each is. */
export function deliveredBranches(state: RunState): (Point & { task: string | null })[] {
  const stack = stackOf(state).filter(({ work }) => work.milestone === 'delivered');
  const stopped = state.tasks.filter(({ plan }) => openStop(state, plan.id) !== undefined);
  const { branch, tips } = state.base;
  const archive = state.spec.archive?.branch;
  return [
    ...(stack.length === 0 ? [] : tips.slice(-1).map((commit) => ({ branch, commit, task: null }))),
    ...stack.map(({ plan, work }) => ({ branch: work.branch, commit: tipOf(work), task: plan.id })),
    ...stopped.flatMap(({ plan, work }) => (work?.withPerson?.wip ? { ...work.withPerson.wip, task: plan.id } : [])),
    ...(archive ? [{ ...archive, task: null }] : []),
  ];
}
