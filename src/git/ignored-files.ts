import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { shippedPath } from '../support/shipped.js';

const names = z.array(z.string());

/** Names that help to tell an agent's work from litter, among the files that git ignores. */
export const IGNORED_NAMES = z
  .object({
    /** Folders that are never searched. Nor is one whose name starts with a dot. */
    dependencies: names,
    /** Folders that builds and tests usually write to. */
    output: names,
    /** Below one of these, a folder such as `build` may well be source. */
    sourceFolders: names,
    /** Extensions. */
    code: names,
    data: names,
  })
  .parse(JSON.parse(readFileSync(shippedPath('config/ignored-files.json'), 'utf8')));

/** A file that was written during a task, and that git ignores. */
export const ignoredFileSchema = z.object({
  path: z.string(),
  id: z.string(),
  /** The pattern that ignores it. */
  pattern: z.string(),
  /** The `.gitignore` that holds the pattern. Null for the person's own patterns, and for a folder that setup made. */
  source: z.string().nullable(),
});
export type IgnoredFile = z.infer<typeof ignoredFileSchema>;
