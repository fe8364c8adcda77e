import type { DialectName, PlanTask } from '../core/format/tasks.js';
import { groupBy } from '../support/group.js';
import { unusedId } from './tasks/ids.js';

/**
 * Gives the tasks of an edited plan the ids that they had. Where ids are positions, inserting one task would otherwise
 * hand every later one its neighbour's work. `known` are all tasks that the run has ever had.
 */
export function withKnownIds(tasks: readonly PlanTask[], known: readonly PlanTask[], dialect: DialectName): PlanTask[] {
  if (dialect === 'korylus' || dialect === 'ospec') return [...tasks];
  const titleIn = (key: string): string => key.slice(key.indexOf(' '));
  const idIn = (key: string): string => key.slice(0, key.indexOf(' '));
  const clues: ((task: PlanTask) => string[])[] = [
    ({ items }): string[] => items,
    ({ items }): string[] => items.map(titleIn),
    ({ items }): string[] => items.map(idIn).filter(Boolean),
    // A reworded item without an id has only its place.
    ({ id }): string[] => [id],
  ];
  const matches = new Map<string, string>();
  const free = new Set(known.map(({ id }) => id));
  for (const cluesOf of clues) {
    const owners = groupBy(
      known.flatMap((task) => cluesOf(task).map((clue) => ({ clue, id: task.id }))),
      ({ clue }) => clue,
    );
    for (const task of tasks.filter(({ id }) => !matches.has(id))) {
      const owner = cluesOf(task)
        .flatMap((clue) => owners.get(clue) ?? [])
        .find(({ id }) => free.has(id));
      if (owner !== undefined && free.delete(owner.id)) matches.set(task.id, owner.id);
    }
  }
  const taken = new Set(known.map(({ id }) => id.toLowerCase()));
  for (const { id } of tasks) if (!matches.has(id)) matches.set(id, unusedId(id, taken));
  const idOf = (id: string): string => matches.get(id) ?? id;
  return tasks.map((task) => ({ ...task, id: idOf(task.id), dependsOn: task.dependsOn.map(idOf) }));
}
