import type { DialectName } from '../../core/format/tasks.js';
import type { Group, Unit } from '../items/units.js';
import type { Markdown } from '../markdown.js';
import type { Notes } from '../problems/notes.js';

/** What a dialect finds in a plan, before its items are grouped into tasks. */
export interface Outline {
  /** An item that is in no section is not run. */
  sections: Group[];
  /** All of the plan's items in its order, where the sections do not give that. */
  units?: Unit[];
  /** Boxes that are no items, and stand for those that they list. */
  parents?: { line: number; units: Unit[]; done: boolean }[];
  /** The lines of boxes that are no items, and that the dialect has a use for or has warned of. */
  explained?: number[];
  /** Where it is not simply what comes before the first item. */
  design?: string;
  /** Commands that every task must pass. */
  verify?: string[];
  /** For a plan that says which items may run at once: those of a lower number come first. */
  waves?: Map<string, number>;
}

/** An outline whose items and parents are all listed. */
export type FullOutline = Outline & Required<Pick<Outline, 'units' | 'parents'>>;

/** Another tool's way of writing a plan in Markdown. */
export interface Dialect {
  name: DialectName;
  /** What makes one task, unless the config says otherwise. */
  taskPer: 'item' | 'section';
  /** Asked in the order of the list, so that each may rely on those before it having said no. */
  recognises(markdown: Markdown, path: string): boolean;
  read(markdown: Markdown, notes: Notes): Outline;
}
