import { z } from 'zod';
import type { Problem } from '../support/errors.js';

/** A schema as well as a type, because the journal stores the tasks as they were read. */
export const planTaskSchema = z.object({
  id: z.string(),
  /** Without the id and the platform prefix. */
  title: z.string(),
  /** The `[Web]` prefix of the title, which selects gate commands. Empty when there is none. */
  platform: z.string(),
  line: z.number(),
  done: z.boolean(),
  /** The task's Markdown as its author wrote it, with LF line ends. */
  text: z.string(),
  /** What a reviewer checks one by one: the title, then each bullet that is not a field. */
  criteria: z.array(z.string()),
  protectedAreas: z.array(z.object({ name: z.string(), note: z.string() })),
  /** The estimate for the implementation, tests aside. */
  expectedLines: z.number().nullable(),
  dependsOn: z.array(z.string()),
  forPerson: z.boolean(),
  /** Commands that join this task's gate. */
  verify: z.array(z.string()),
  /** The paths that it says it will change. */
  files: z.array(z.string()),
  /** The keys of the items that it covers. */
  items: z.array(z.string()),
  /** What it cites in the neighbouring documents, such as `1.2` or `US1`. */
  cites: z.array(z.string()),
});
export type PlanTask = z.infer<typeof planTaskSchema>;

export const dialectNameSchema = z.enum([
  'korylus',
  'openspec',
  'speckit',
  'kiro',
  'superpowers',
  'ralphex',
  'checklist',
  'ospec',
]);
export type DialectName = z.infer<typeof dialectNameSchema>;

/** One unit as the plan's author wrote it. */
export interface PlanItem {
  /** Finds it again in another version of the plan: its written id, its title and which such item it is. */
  key: string;
  /** Empty when it has none. */
  id: string;
  title: string;
  line: number;
  done: boolean;
}

export interface Grouping {
  /** `auto` is each dialect's own custom. */
  group: 'auto' | 'item' | 'section';
  maxItems: number;
}

export const DEFAULT_GROUPING: Grouping = { group: 'auto', maxItems: 10 };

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
