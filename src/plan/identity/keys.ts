import type { PlanTask } from '../../core/format/tasks.js';
import { ITEM_BY_ITEM } from '../../core/format/tasks.js';
import type { RunState } from '../../core/state/state.js';
import { InputError } from '../../support/errors.js';
import { groupBy } from '../../support/group.js';
import { parsePlan } from '../parse.js';
import { withoutTicks } from '../tick.js';
import { contentOf } from './likeness.js';

/**
 * For each of the `worked` items of the approved plan, its key in `text`, which the person may have edited since. An item is
 * found only where it reads as it did, so that a doubt ticks nothing.
 */
export function keysIn(text: string, { inputs, planPath }: RunState, worked: readonly string[]): Map<string, string> {
  const { planText, dialect } = inputs;
  try {
    if (text === planText || withoutTicks(text, dialect) === withoutTicks(planText, dialect))
      return new Map(worked.map((key) => [key, key]));
    const [before, after] = [parsePlan(planText, planPath, ITEM_BY_ITEM), parsePlan(text, planPath, ITEM_BY_ITEM)];
    const copies = groupBy(after.dialect === dialect ? after.tasks : [], contentOf);
    const [keys, used, wanted] = [new Map<string, string>(), new Set<PlanTask>(), new Set(worked)];
    for (const task of before.tasks.filter(({ items }) => items.some((key) => wanted.has(key)))) {
      // Among items that read alike the ticked ones go first, so that there are never more ticks than pieces of work.
      const free = copies.get(contentOf(task))?.filter((copy) => !used.has(copy)) ?? [];
      const found = free.find(({ done }) => done) ?? free.find(({ id }) => id === task.id) ?? free[0];
      if (found === undefined) continue;
      used.add(found);
      for (const [index, key] of task.items.entries()) keys.set(key, found.items[index] ?? key);
    }
    return keys;
  } catch (error) {
    // It may have been saved in the middle of an edit.
    if (error instanceof InputError) return new Map();
    throw error;
  }
}
