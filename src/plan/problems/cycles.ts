import type { PlanTask } from '../../core/format/tasks.js';
import type { Notes } from './notes.js';

const MAX_REPORTS = 50;

/** Walks the dependencies with a stack of its own, because a long plan is one long chain. */
export function checkCycles(tasks: readonly PlanTask[], notes: Notes): void {
  if (dependOnlyOnEarlier(tasks)) return;
  const unvisited = new Map(tasks.map((task) => [task.id, task]));
  // With a repeated id, which is reported already, the edges would be guesses.
  if (unvisited.size < tasks.length) return;
  const trail: { task: PlanTask; pending: string[] }[] = [];
  const onTrail = new Set<string>();
  const enter = (task: PlanTask): void => {
    if (!unvisited.delete(task.id)) return;
    trail.push({ task, pending: [...task.dependsOn] });
    onTrail.add(task.id);
  };
  for (const start of tasks) {
    enter(start);
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      const id = step.pending.pop();
      const next = id === undefined ? undefined : unvisited.get(id);
      if (id === undefined) onTrail.delete(trail.pop()?.task.id ?? '');
      else if (next) enter(next);
      else if (onTrail.has(id) && notes.errors.length < MAX_REPORTS) reportCycle(trail, id, notes);
    }
  }
}

function dependOnlyOnEarlier(tasks: readonly PlanTask[]): boolean {
  const earlier = new Set<string>();
  return tasks.every(({ id, dependsOn }) => dependsOn.every((other) => earlier.has(other)) && earlier.add(id));
}

function reportCycle(trail: readonly { task: PlanTask }[], id: string, notes: Notes): void {
  const start = trail.findIndex(({ task }) => task.id === id);
  const first = trail[start];
  if (!first) return;
  const ids = [...trail.slice(start).map(({ task }) => task.id), id];
  const fix = 'Remove one of these dependencies. A task with no "Depends on" line depends on the task before it.';
  notes.error(first.task.line, `These tasks wait for each other: ${ids.join(' → ')}.`, fix);
}
