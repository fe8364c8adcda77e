import type { Grouping } from '../../core/format/tasks.js';
import type { Markdown } from '../markdown.js';
import type { Plan } from '../plan.js';
import type { Notes } from '../problems/notes.js';

/** A checkbox that is ticked along with an item. */
export interface Box {
  line: number;
  text: string;
}

export interface Reading extends Pick<Plan, 'items' | 'tasks' | 'design' | 'constraints' | 'language'> {
  /** By the item's key. */
  boxes: Map<string, Box[]>;
  /** Boxes that are no items, and stand for the keys that they list. */
  parents: { line: number; keys: string[] }[];
}

/** One way of writing a plan in Markdown. */
export interface Dialect {
  name: Plan['dialect'];
  /** Asked in the order of the list, so that each may rely on those before it having said no. */
  recognises(markdown: Markdown, path: string): boolean;
  read(markdown: Markdown, grouping: Grouping, notes: Notes): Reading;
}
