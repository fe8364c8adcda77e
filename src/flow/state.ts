import { z } from 'zod';
import { PilotError } from '../support/errors.js';

export const REVIEWERS = ['reviewer-codex', 'reviewer-claude'] as const;
export const ROLES = ['implementer', ...REVIEWERS] as const;
export const MAX_REVIEWS = 3;

/** The Korylus tools write null for an empty list. */
function listOf<T>(entry: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(entry)
    .nullish()
    .transform((entries) => entries ?? []);
}

const stepSchema = z.enum(['implement', 'review', 'fix', 'ask']);

const timeSchema = z.iso.datetime({ offset: true });
const wordsSchema = z.string().trim().min(1, 'must not be empty');

export const checkItemSchema = z.object({
  kind: z.enum(['screen', 'process']),
  title: wordsSchema,
  target: wordsSchema,
  steps: z.array(wordsSchema).min(1, 'must not be empty'),
  expected: wordsSchema,
});
export type CheckItem = z.infer<typeof checkItemSchema>;

/** A finished step. */
export const eventSchema = z.object({
  task: z.string().optional(),
  step: stepSchema,
  role: z.string(),
  started: timeSchema,
  ended: timeSchema,
  reason: z.string().optional(),
});
export type FlowEvent = z.infer<typeof eventSchema>;

const askSchema = z.object({
  kind: z.enum(['human_task', 'branch', 'review', 'review_limit']),
  reason: z.string(),
  details: listOf(z.string()),
});
export type Ask = z.infer<typeof askSchema>;

const taskSchema = z.object({
  id: z.string(),
  repo: z.string(),
  dir: z.string(),
  branch: z.string(),
  base: z.string(),
  prepared: z.boolean().default(false),
  review_prefix: z.string().optional(),
  reviews: listOf(
    z.object({ number: z.number(), role: z.string(), doc: z.string(), verdict: z.string(), at: timeSchema }),
  ),
  deferred: listOf(z.object({ doc: z.string(), title: z.string(), choice: z.string() })),
  verification: listOf(checkItemSchema),
});
export type TaskRecord = z.infer<typeof taskSchema>;

const turnSchema = z.object({
  task: z.string(),
  step: stepSchema,
  role: z.string(),
  since: timeSchema,
  ask: askSchema.optional(),
  /** The highest number that a review document had when the review began. */
  review_before: z.number().optional(),
});
export type FlowTurn = z.infer<typeof turnSchema>;

export const flowSchema = z.object({
  /** Where the plan was last seen, which tells it from another of the same name. */
  plan: z.string().optional(),
  ...turnSchema.partial().shape,
  tasks: listOf(taskSchema),
  reports: listOf(z.object({ version: z.number(), events: z.number(), at: timeSchema })),
  /** The step that a `done` accepted, until the timeline has it too. */
  pending: eventSchema.optional(),
  /** The roles whose `done` was accepted, and has not said so yet. */
  untold: listOf(z.string()),
  updated_at: timeSchema.optional(),
});
export type FlowState = z.infer<typeof flowSchema>;

/** Null between tasks. */
export function turnOf({ task, step, role, since, ask, review_before }: FlowState): FlowTurn | null {
  return task && step && role && since ? { task, step, role, since, ask, review_before } : null;
}

export function withTurn(state: FlowState, turn: FlowTurn | null): FlowState {
  const { task: _task, step: _step, role: _role, since: _since, ask: _ask, review_before: _before, ...rest } = state;
  return { ...turn, ...rest };
}

export function withRecord(state: FlowState, record: TaskRecord): FlowState {
  const index = state.tasks.findIndex(({ id }) => id === record.id);
  return { ...state, tasks: index === -1 ? [...state.tasks, record] : state.tasks.with(index, record) };
}

export function findRecord({ tasks }: FlowState, task: string): TaskRecord | undefined {
  return tasks.find(({ id, prepared }) => id === task && prepared);
}

export function recordOf(state: FlowState, task: string): TaskRecord {
  const record = findRecord(state, task);
  if (record !== undefined) return record;
  throw new PilotError(`flow.json has no branch for task ${task}.`, 'Restore the file, or remove it to start again.');
}

/** Milliseconds by role. A step that asks is the person's time, and counts under `person`. */
export function timeByRole(events: readonly FlowEvent[]): Map<string, number> {
  const times = new Map<string, number>();
  for (const event of events) {
    const who = event.step === 'ask' ? 'person' : event.role;
    times.set(who, (times.get(who) ?? 0) + lengthOf(event));
  }
  return times;
}

export function lengthOf({ started, ended }: FlowEvent): number {
  return Math.max(0, Date.parse(ended) - Date.parse(started));
}
