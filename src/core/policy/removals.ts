import { findTask } from '../state/queries.js';
import type { RunState } from '../state/state.js';

/**
 * All that leaves the stack when these tasks are dropped and redone. A split task takes its parts along, and a dropped part
 * takes the later ones, since the last stands for the whole.
 */
export function droppedWith(dropped: readonly string[], redone: readonly string[], state: RunState): string[] {
  const partsOf = (id: string | null): string[] => findTask(state, id)?.parts.map((part) => part.id) ?? [];
  const laterParts = dropped.flatMap((id) => {
    const origin = findTask(state, id)?.origin;
    const all = partsOf(origin?.kind === 'part' ? origin.of : null);
    return all.includes(id) ? all.slice(all.indexOf(id)) : [];
  });
  return [...new Set([...dropped, ...laterParts, ...[...dropped, ...redone].flatMap(partsOf)])];
}
