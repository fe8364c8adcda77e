import { readFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { shippedPath } from '../../support/shipped.js';
import { pattern, source } from '../presets.js';

const flag = z.boolean().default(false);

const naming = {
  /** Makes an address of what the pattern found, which stands for `{}`. */
  address: z.string().default('{}'),
  /** Its hosts are opened only once one has been refused. */
  spare: flag,
};

/** A path below a registry's address. The hosts to which it redirects count, and those of its last link. */
const probe = z.strictObject({ path: z.string(), pattern: pattern.optional() });

const question = z.strictObject({
  ...naming,
  /** A shell script that prints the address. It runs in an empty folder, where no file of a repository can steer it. */
  run: z.string(),
  pattern: pattern.prefault('(.+)'),
  /** Hands the answer to the manager in a sandbox, which has none of the person's settings. */
  variable: z.string().optional(),
  /** A setting of the project's own, which that variable would override. */
  unless: source.optional(),
  /** For a manager with no such variable: how its output shows a mirror, and a setup command that sets one. */
  mirror: z.strictObject({ when: pattern, setup: z.string() }).optional(),
  follow: z.array(probe).default([]),
});

const registry = z.strictObject({
  /** Matches a command that uses it. */
  programs: pattern,
  ask: z.array(question).default([]),
  /**
   * Addresses in the project's files. With `follow`, the hosts to which the first redirects count too. With `login`, they
   * only show which hosts want one.
   */
  read: z.array(source.extend({ ...naming, follow: flag, login: flag })).default([]),
});

export type Probe = z.infer<typeof probe>;
export type Question = z.infer<typeof question>;
export type RegistryPreset = z.infer<typeof registry>;

export const REGISTRIES: Record<string, RegistryPreset> = z
  .record(z.string(), registry)
  .parse(parse(readFileSync(shippedPath('config/registries.toml'), 'utf8')));
