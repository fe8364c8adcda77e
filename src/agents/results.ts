import { z } from 'zod';
import type { ReviewResult, WorkResult } from '../core/format/results.js';

// What agents are asked for. The journal keeps only what core/format/results.ts says, whatever is added here.
// Every field is required, because OpenAI's strict mode allows no optional ones.

const escalationSchema = z.object({
  reason: z.string().describe('Why you cannot go on alone.'),
  question: z.string().describe('What the person must decide.'),
  options: z.array(z.string()),
  recommended: z.string().describe('The option that you would choose, or empty.'),
});

const verificationItemSchema = z.object({
  kind: z.enum(['screen', 'process']),
  title: z.string(),
  target: z.string().describe('A URL path for a screen, or a command for a process.'),
  steps: z.array(z.string()),
  expected: z.string(),
  screenshots: z.array(z.string()).describe('The files of screenshots that show it. Usually empty.'),
});

export const workResultSchema = z.object({
  status: z.enum(['completed', 'escalated']),
  summary: z.string().describe('What you did or found, in a few plain sentences.'),
  escalations: z.array(escalationSchema).describe('Empty unless the status is "escalated".'),
  verification_items: z.array(verificationItemSchema).describe('What a person should try by hand.'),
  protected_changes: z
    .array(z.object({ area: z.string(), summary: z.string(), reason: z.string() }))
    .describe('Your changes inside protected areas.'),
  protected_checks: z
    .array(z.object({ area: z.string(), point: z.string(), result: z.enum(['ok', 'concern']), detail: z.string() }))
    .describe('For reviews: one entry per review point of a protected area. Otherwise empty.'),
  commit_message: z.string().describe('For the commit that pilot writes. Empty in a review.'),
  decisions: z.array(z.string()).describe('Choices and assumptions that the plan left to you, each with its reason.'),
  no_change_reason: z.string().describe('Why no file needed to change, or why you declined a change. Otherwise empty.'),
  left_for_person: z
    .array(z.string())
    .describe('Items or steps that only a person can do, each with its id if it has one, and as the plan words it.'),
  join_next: z
    .boolean()
    .describe('True only when this task, done as written, cannot pass the gate until the next is done too.'),
  justifications: z
    .array(z.object({ finding: z.string().describe("The gate finding's id."), reason: z.string() }))
    .describe('Only for gate findings that you were shown and chose to keep.'),
});

const reviewFindingSchema = z.object({
  title: z.string(),
  path: z.string().describe('Empty when it concerns no single file.'),
  line: z.number().int().nullable(),
  detail: z.string(),
  needs_human: z.boolean().describe('True only when a person must choose between the options.'),
  repeats: z.boolean().describe('True when an earlier review raised this and its fix did not settle it.'),
  options: z.array(
    z.object({
      text: z.string(),
      recommended: z.boolean().describe('True for exactly one option.'),
      defers: z.boolean().describe('True when this option changes nothing now.'),
    }),
  ),
});

export const reviewResultSchema = workResultSchema.extend({
  verdict: z.enum(['approve', 'comment', 'request_changes']),
  criteria: z
    .array(z.object({ number: z.number().int(), met: z.boolean(), evidence: z.string() }))
    .describe('One entry for every numbered criterion.'),
  rulings: z
    .array(z.object({ finding: z.string(), accepted: z.boolean(), reason: z.string() }))
    .describe('One entry for every justification that you were asked to rule on.'),
  findings: z.array(reviewFindingSchema),
});

const newTaskSchema = z.object({
  title: z.string().describe('One line, in the imperative.'),
  platform: z.string().describe("As in the plan's other tasks, such as Web. Usually empty."),
  details: z.array(z.string()).describe('What must hold when it is done. A reviewer checks each one.'),
  protected_areas: z.array(z.string()).describe('The names of the protected areas that it must change.'),
  expected_lines: z.number().int().nullable().describe('Changed lines of implementation, tests aside.'),
  depends_on: z
    .array(z.number().int())
    .nullable()
    .describe('In a new plan: the numbers, from 1, of the earlier tasks that it needs. Null for the one before.'),
  items: z.array(z.number().int()).describe("The numbers of the report's items that it answers, if any."),
});

export const feedbackResultSchema = workResultSchema.extend({ tasks: z.array(newTaskSchema) });

export const MAX_PARTS = 8;

export const replanResultSchema = workResultSchema.extend({
  split: z
    .array(newTaskSchema)
    .describe('Smaller tasks that replace the stuck one, in order. Empty to leave it to the person.'),
  independent: z.array(z.string()).describe('The ids of the waiting tasks that can be done without it.'),
});

export const planResultSchema = workResultSchema.extend({
  title: z.string(),
  assumptions: z.array(z.string()).describe('What you took for granted, which the author should check.'),
  open_questions: z
    .array(z.string())
    .describe('What the author should settle, each with the answer that the plan takes.'),
  design: z.string().describe('How the work is to be done, in plain paragraphs.'),
  constraints: z.array(z.string()).describe('What must not change.'),
  tasks: z.array(newTaskSchema),
});
export type PlanResult = z.infer<typeof planResultSchema>;

/** The schema as the agent CLIs take it. */
export function resultJsonSchema(schema: z.ZodType): object {
  const { $schema: _dialect, ...body } = z.toJSONSchema(schema);
  return { title: 'unattended-result', ...body };
}

export function defaultWorkResult(): WorkResult {
  return {
    status: 'completed',
    summary: 'Scripted turn.',
    escalations: [],
    verification_items: [],
    protected_changes: [],
    protected_checks: [],
    commit_message: '',
    decisions: [],
    no_change_reason: '',
    left_for_person: [],
    join_next: false,
    justifications: [],
  };
}

export function defaultReviewResult(criteriaCount: number): ReviewResult {
  const criteria = Array.from({ length: criteriaCount }, (_, index) => ({
    number: index + 1,
    met: true,
    evidence: 'Scripted turn.',
  }));
  return { ...defaultWorkResult(), verdict: 'approve', criteria, rulings: [], findings: [] };
}

const emptyTask = {
  title: '',
  platform: '',
  details: [],
  protected_areas: [],
  expected_lines: null,
  items: [],
  depends_on: null,
};

const entryDefaults: Record<string, object> = {
  escalations: { reason: '', question: '', options: [], recommended: '' },
  verification_items: { kind: 'process', title: '', target: '', steps: [], expected: '', screenshots: [] },
  protected_changes: { area: '', summary: '', reason: '' },
  protected_checks: { area: '', point: '', result: 'ok', detail: '' },
  criteria: { met: true, evidence: '' },
  rulings: { accepted: true, reason: '' },
  findings: { title: '', path: '', line: null, detail: '', needs_human: false, repeats: false, options: [] },
  tasks: emptyTask,
  split: emptyTask,
  options: { text: '', recommended: false, defers: false },
};

/** Fills in the fields that a script leaves out of list entries. Real agents' results never pass through here. */
export function completeResult(value: Record<string, unknown>): Record<string, unknown> {
  const complete = (key: string, entry: unknown): unknown =>
    typeof entry === 'object' && entry !== null ? completeResult({ ...entryDefaults[key], ...entry }) : entry;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key,
      Array.isArray(field) ? field.map((entry) => complete(key, entry)) : field,
    ]),
  );
}
