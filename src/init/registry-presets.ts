import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { shippedPath } from '../support/shipped.js';
import { pattern, source } from './presets.js';

const registry = z.strictObject({
  /** Commands on the person's machine that print its address. */
  ask: z.array(z.strictObject({ argv: z.tuple([z.string()], z.string()), pattern })).default([]),
  /** Hands that answer to the manager in a sandbox, which has none of the person's settings. */
  variable: z.string().optional(),
  read: z.array(source).default([]),
});

export function loadRegistries(): Record<string, z.infer<typeof registry>> {
  return z.record(z.string(), registry).parse(parse(readFileSync(shippedPath('config/registries.toml'), 'utf8')));
}
