import { z } from 'zod';

// Agents' results as the journal holds them. What agents are asked for is in agents/results.ts, and may change freely.

/** `file` is in the run's record. A `problem` says why it was not taken. */
const screenshotSchema = z.union([
  z.object({ name: z.string(), file: z.string().regex(/^\w+\.\w+$/) }),
  z.object({ name: z.string(), problem: z.string() }),
]);
export type Screenshot = z.infer<typeof screenshotSchema>;

export const storedWorkResult = z.object({
  status: z.enum(['completed', 'escalated']),
  summary: z.string(),
  escalations: z.array(
    z.object({ reason: z.string(), question: z.string(), options: z.array(z.string()), recommended: z.string() }),
  ),
  verification_items: z.array(
    z.object({
      kind: z.enum(['screen', 'process']),
      title: z.string(),
      target: z.string(),
      steps: z.array(z.string()),
      expected: z.string(),
      images: z.array(screenshotSchema).optional(),
    }),
  ),
  protected_changes: z.array(z.object({ area: z.string(), summary: z.string(), reason: z.string() })),
  protected_checks: z.array(
    z.object({ area: z.string(), point: z.string(), result: z.enum(['ok', 'concern']), detail: z.string() }),
  ),
  commit_message: z.string(),
  decisions: z.array(z.string()),
  no_change_reason: z.string(),
  left_for_person: z.array(z.string()),
  join_next: z.boolean(),
  justifications: z.array(z.object({ finding: z.string(), reason: z.string() })),
});
export type WorkResult = z.infer<typeof storedWorkResult>;

export const reviewVerdictSchema = z.enum(['approve', 'comment', 'request_changes']);
export type ReviewVerdict = z.infer<typeof reviewVerdictSchema>;

export const storedReviewResult = storedWorkResult.extend({
  verdict: reviewVerdictSchema,
  criteria: z.array(z.object({ number: z.int(), met: z.boolean(), evidence: z.string() })),
  rulings: z.array(z.object({ finding: z.string(), accepted: z.boolean(), reason: z.string() })),
  findings: z.array(
    z.object({
      title: z.string(),
      path: z.string(),
      line: z.int().nullable(),
      detail: z.string(),
      needs_human: z.boolean(),
      repeats: z.boolean(),
      options: z.array(z.object({ text: z.string(), recommended: z.boolean(), defers: z.boolean() })),
    }),
  ),
});
export type ReviewResult = z.infer<typeof storedReviewResult>;
export type ReviewFinding = ReviewResult['findings'][number];

export const storedReplanResult = storedWorkResult.extend({
  split: z.array(z.object({ title: z.string(), details: z.array(z.string()) })),
  independent: z.array(z.string()),
});
export type ReplanResult = z.infer<typeof storedReplanResult>;

export const storedFeedbackResult = storedWorkResult.extend({
  tasks: z.array(
    z.object({
      title: z.string(),
      platform: z.string(),
      details: z.array(z.string()),
      protected_areas: z.array(z.string()),
      expected_lines: z.int().nullable(),
      depends_on: z.array(z.int()).nullable(),
      items: z.array(z.int()),
    }),
  ),
});
export type FeedbackResult = z.infer<typeof storedFeedbackResult>;
export type NewTask = FeedbackResult['tasks'][number];
