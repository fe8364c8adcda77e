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

export type LeftOutReason = 'cancelled' | 'deferred';

export interface Plan {
  dialect: DialectName;
  language: 'en' | 'ja';
  title: string;
  items: PlanItem[];
  tasks: PlanTask[];
  /** What the author has called off or put off. It is neither an item nor done. */
  leftOut: { id: string; title: string; line: number; reason: LeftOutReason }[];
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
  done: boolean;
  isCancelled?: boolean;
  /** Cancelled or for a person, so an agent's work on the item does not tick it. */
  isNotForAgent?: boolean;
}

/** What is read from a plan's Markdown. */
export interface Reading extends Pick<Plan, 'items' | 'tasks' | 'leftOut' | 'design' | 'constraints' | 'language'> {
  /** By the item's key. */
  boxes: Map<string, Box[]>;
  /** Boxes that are no items, and stand for the keys that they list. */
  parents: { line: number; keys: string[] }[];
}
