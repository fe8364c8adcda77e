import { z } from 'zod';

/** A task as it was read from the plan. */
export const planTaskSchema = z.object({
  /** Given once. It names the task's branch, and stays whatever becomes of the plan's numbers. */
  id: z.string(),
  /** What the plan now calls it, where that is something else. */
  writtenId: z.string().optional(),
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
  /** Those of `dependsOn` that the author named, where the rest follow from the plan's order. */
  needs: z.array(z.string()).optional(),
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
  'ralph',
  'taskmaster',
  'steps',
]);
export type DialectName = z.infer<typeof dialectNameSchema>;

/** How a plan's items become tasks. */
export interface Grouping {
  /** `auto` is each dialect's own custom. */
  group: 'auto' | 'item' | 'section';
  maxItems: number;
}

export const DEFAULT_GROUPING: Grouping = { group: 'auto', maxItems: 10 };

export const ITEM_BY_ITEM: Grouping = { ...DEFAULT_GROUPING, group: 'item' };
