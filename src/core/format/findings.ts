import { z } from 'zod';

export const checkNameSchema = z.enum([
  'protected_area',
  'gate_definition',
  'suppression',
  'test_removed',
  'empty_change',
  'secret',
  'unsafe_path',
  'size',
  'scope',
  'ignored_file',
  'test_bent',
  'test_lost',
  'test_aware',
  'unfinished',
]);
export type CheckName = z.infer<typeof checkNameSchema>;

export const gateFindingSchema = z.object({
  /** A digest of the offending content, so that a waiver or a ruling lapses when that changes. */
  id: z.string(),
  check: checkNameSchema,
  /** `rework` goes back to the agent as `review` does, but no justification passes it. */
  weight: z.enum(['stop', 'rework', 'review', 'report']),
  path: z.string().nullable(),
  line: z.number().nullable(),
  message: z.string(),
  evidence: z.array(z.string()),
  /** One that came with the change: a reason beside a marker, or `no_change_reason`. */
  justification: z.string().nullable(),
  /** The protected area's name. */
  area: z.string().nullable(),
});
export type GateFinding = z.infer<typeof gateFindingSchema>;
export type Weight = GateFinding['weight'];
