import { join } from 'node:path';
import { z } from 'zod';
import type { RunState } from '../core/state/state.js';
import { PilotError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { parseJson } from '../support/json.js';
import { planNameOf, runDir, verificationPath } from './places.js';

// The files in which the report's server leaves the person's answers for the next run.

export const statusSchema = z.enum(['ok', 'ng', '']);

const verificationSchema = z.object({
  items: z
    .record(z.string(), z.object({ status: statusSchema.default(''), comment: z.string().default('') }))
    .default({}),
  comment: z.string().default(''),
});
export type Verification = z.infer<typeof verificationSchema>;

/** By the name of the form's field. */
export type Replies = Record<string, string>;

/** Null until the person has saved anything for this version. */
export function readVerification(
  root: string,
  config: { documentsDir: string },
  { name }: RunState,
  version: number,
): Promise<Verification | null> {
  return readJson(root, verificationPath(config.documentsDir, name, version), verificationSchema);
}

export async function readReplies(root: string, state: RunState): Promise<Replies> {
  return (await readJson(root, repliesPath(state), z.record(z.string(), z.string()))) ?? {};
}

export function repliesPath({ planPath }: RunState): string {
  return `${runDir(planNameOf(planPath))}/replies.json`;
}

async function readJson<T>(root: string, path: string, schema: z.ZodType<T>): Promise<T | null> {
  const text = await readText(join(root, path));
  if (text === null) return null;
  const value = parseJson(text.trim());
  const { data, error } = schema.safeParse(value);
  if (error === undefined) return data;
  const cause = value === undefined ? 'it is not JSON.' : z.prettifyError(error);
  throw new PilotError(
    `pilot cannot read your answers in ${path}: ${cause}`,
    'Mend the file, or delete it and answer again in `pilot report`.',
  );
}
