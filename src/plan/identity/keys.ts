import { ITEM_BY_ITEM, type PlanTask } from '../../core/format/tasks.js';
import type { RunState } from '../../core/state/state.js';
import { InputError } from '../../support/errors.js';
import { groupBy } from '../../support/group.js';
import { parsePlan } from '../parse.js';
import { withoutTicks } from '../tick.js';
import { contentOf, covers } from './likeness.js';

/**
 * For each of the `worked` items of the approved plan, its key in `text`, which the person may have edited since. An item is
 * found only where it reads as it did, or, once the edit `isApproved`, nearly so. A doubt ticks nothing.
 */
export function keysIn(
  text: string,
  state: RunState,
  worked: readonly string[],
  isApproved: boolean,
): Map<string, string> {
  const { planText, dialect } = state.inputs;
  try {
    if (text === planText || withoutTicks(text, dialect) === withoutTicks(planText, dialect))
      return new Map(worked.map((key) => [key, key]));
    const before = parsePlan(planText, state.planPath, ITEM_BY_ITEM);
    const after = parsePlan(text, state.planPath, ITEM_BY_ITEM);
    const pairs = pairsOf(before.tasks, after.dialect === dialect ? after.tasks : [], new Set(worked), isApproved);
    return new Map(
      pairs.flatMap(([old, now]) => old.items.map((key, index) => [key, now.items[index] ?? key] as const)),
    );
  } catch (error) {
    // It may have been saved in the middle of an edit.
    if (error instanceof InputError) return new Map();
    throw error;
  }
}

function pairsOf(
  before: PlanTask[],
  after: PlanTask[],
  worked: Set<string>,
  takesRewording: boolean,
): [PlanTask, PlanTask][] {
  const copies = groupBy(after, contentOf);
  const contents = new Set(before.map(contentOf));
  const changed = takesRewording ? after.filter((task) => !contents.has(contentOf(task))) : [];
  const used = new Set<PlanTask>();
  return before
    .filter(({ items }) => items.some((key) => worked.has(key)))
    .flatMap((old): [PlanTask, PlanTask][] => {
      const reworded = changed.filter(
        (task) => !used.has(task) && task.items.length === old.items.length && covers(old, task),
      );
      const same = copies.get(contentOf(old))?.filter((task) => !used.has(task)) ?? [];
      // Among items that read alike the ticked ones go first, so that there are never more ticks than pieces of work.
      const found =
        [...same, ...reworded].find(({ done }) => done) ??
        same.find(({ id }) => id === old.id) ??
        same[0] ??
        reworded.find(({ id }) => id === old.id) ??
        (new Set(reworded.map(contentOf)).size === 1 ? reworded[0] : undefined);
      if (found === undefined) return [];
      used.add(found);
      return [[old, found]];
    });
}
