import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { argumentText, filledText, runner } from '../values.js';

export const variables = z.record(z.string().regex(/^[A-Za-z_][\w.]*$/, "This is not a variable's name"), z.string());

const hostName = z
  .string()
  .refine(
    (text) => /^[a-z0-9][a-z0-9_-]*$/.test(text),
    withFix('This is not a usable host name.', 'Use lower-case letters, digits, "-" and "_", as in "db".'),
  );

/** A side container that a sandbox reaches on `localhost` and by its name. */
export const serviceTable = table({
  name: hostName.describe('The host name by which sandboxes reach it, besides localhost.'),
  image: argumentText.describe('Its image.'),
  env: variables.default({}).describe('Its variables.'),
  // The image's entrypoint stays.
  command: runner.optional().describe("A program and its arguments, in place of the image's command."),
  ready: filledText.optional().describe('A shell command in its container that succeeds once it is ready.'),
  port: z.int().min(1).max(65_535).optional().describe('Without `ready`, the port whose opening shows that it is.'),
});
