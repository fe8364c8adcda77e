import { stackOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { requirementsIn } from '../../plan/requirements.js';
import { oneLine } from '../../support/text.js';

const MAX_CRITERIA = 200;

/** Every criterion of the stack, passed already or not. Where those are too many, each task's stand together. */
export function stackCriteria(state: RunState): string[] {
  const requirements = requirementsIn(state.inputs.documents).map(({ text }) => text);
  const isOwn = (criterion: string): boolean => !requirements.some((text) => criterion.endsWith(text));
  const tasks = stackOf(state).map(({ plan }) => ({ id: plan.id, criteria: plan.criteria.filter(isOwn) }));
  const each = tasks.flatMap(({ id, criteria }) => criteria.map((text) => oneLine(`Task ${id}: ${text}`, 1000)));
  if (each.length + requirements.length <= MAX_CRITERIA) return [...each, ...requirements];
  const together = tasks.map(({ id, criteria }) => oneLine(`Task ${id}: ${criteria.join('; ')}`, 1000));
  const rest = requirements.length > MAX_CRITERIA ? ["All other requirements of the plan's documents"] : [];
  return [...together, ...requirements.slice(0, MAX_CRITERIA), ...rest];
}
