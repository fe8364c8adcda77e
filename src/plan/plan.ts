import type { DialectName, PlanTask } from '../core/format/tasks.js';
import type { Problem } from '../support/errors.js';

/** One unit as the plan's author wrote it. */
interface PlanItem {
  /** Finds it again in another version of the plan: its written id, its title and which such item it is. */
  key: string;
  /** Empty when it has none. */
  id: string;
  title: string;
  line: number;
  done: boolean;
}

export interface Plan {
  dialect: DialectName;
  language: 'en' | 'ja';
  title: string;
  items: PlanItem[];
  tasks: PlanTask[];
  /** The Markdown of the design section without HTML comments. Empty when there is none. */
  design: string;
  /** Likewise for the agreed constraints. */
  constraints: string;
  warnings: Problem[];
}

/** A checkbox that is ticked along with an item. */
export interface Box {
  line: number;
  text: string;
}

/** What is read from a plan's Markdown. */
export interface Reading extends Pick<Plan, 'items' | 'tasks' | 'design' | 'constraints' | 'language'> {
  /** By the item's key. */
  boxes: Map<string, Box[]>;
  /** Boxes that are no items, and stand for the keys that they list. */
  parents: { line: number; keys: string[] }[];
}
