import { z } from 'zod';
import type { ServiceConfig } from '../config.js';
import { complaint } from '../issues.js';
import { argumentText, filledText, runner } from '../values.js';

export const variables = z.record(z.string().regex(/^[A-Za-z_][\w.]*$/, "This is not a variable's name"), z.string());

const hostName = z
  .string()
  .refine(
    (text) => /^[a-z0-9][a-z0-9_-]*$/.test(text),
    complaint('This is not a usable host name.', 'Use lower-case letters, digits, "-" and "_", as in "db".'),
  );

export const serviceTable = z
  .strictObject({
    name: hostName.describe('The host name by which sandboxes reach it, besides localhost.'),
    image: argumentText.describe('Its image.'),
    env: variables.default({}).describe('Its variables.'),
    command: runner.optional().describe("A program and its arguments, in place of the image's command."),
    ready: filledText.optional().describe('A shell command in its container that succeeds once it is ready.'),
    port: z.int().min(1).max(65_535).optional().describe('Without `ready`, the port whose opening shows that it is.'),
  })
  .transform(
    ({ command, ready, port, ...same }): ServiceConfig => ({
      ...same,
      command: command ?? null,
      ready: ready ?? null,
      port: port ?? null,
    }),
  );
