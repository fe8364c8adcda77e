import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { shippedPath } from '../../support/shipped.js';

/** `^` and `$` match at each line. */
const pattern = z.string().transform((source) => new RegExp(source, 'm'));

/** A test runner or linter, and where its settings lie. */
const tool = z.strictObject({
  name: z.string(),
  called: pattern,
  files: z.string().transform((names) => new RegExp(`(^|/)(${names})$`)),
  runs_tests: z.boolean().default(false),
  package_key: z.string().optional(),
  section: z
    .string()
    .transform((source) => new RegExp(source))
    .optional(),
});

export const { tools: TOOLS, opaque_runner: OPAQUE_RUNNER } = z
  .strictObject({ tools: z.array(tool), opaque_runner: pattern })
  .parse(parse(readFileSync(shippedPath('config/gate-tools.toml'), 'utf8')));
