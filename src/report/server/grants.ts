import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { digest } from '../../support/digest.js';
import { hasCode } from '../../support/errors.js';
import { readIfThere } from '../../support/files.js';

/** What a token allows. It is signed and stored nowhere, so any pilot of this user's can check it, after a restart too. */
export type Grant = { expires: number } & (
  | { scope: 'all' }
  /** `about` is a stop's name, or a report's version. `run` tells a run from the one that `-restart` begins. */
  | { scope: 'stop' | 'report'; plan: string; run: string; about: string }
);

const KEY_FILE = '.page-key';
const expires = z.string().transform((text) => Number.parseInt(text, 36) * 1000);
const partsSchema = z.union([
  z.tuple([z.literal('all'), expires]).transform(([scope, expires]) => ({ scope, expires })),
  z
    .tuple([z.enum(['stop', 'report']), expires, z.string(), z.string(), z.string()])
    .transform(([scope, expires, plan, run, about]) => ({ scope, expires, plan, run, about })),
]);

export function runNameOf({ startedAt }: { startedAt: string }): string {
  return digest(startedAt, 6);
}

/** It has only letters, digits and hyphens, which no chat program takes for markup. */
export function tokenFor(grant: Grant, dataDir: string): string {
  const subject = grant.scope === 'all' ? [] : [grant.plan, grant.run, grant.about];
  const text = [grant.scope, Math.ceil(grant.expires / 1000).toString(36), ...subject].join('-');
  return `${text}-${signature(text, keyIn(dataDir))}`;
}

/** Null for a token that this user's pilot has not made. One that has expired is still read. */
export function grantIn(token: string, dataDir: string): Grant | null {
  const [, text, given] = /^([a-z\d-]+)-([a-f\d]{32})$/.exec(token) ?? [];
  const key = readIfThere(join(dataDir, KEY_FILE));
  if (text === undefined || given === undefined || !key) return null;
  if (!timingSafeEqual(Buffer.from(given), Buffer.from(signature(text, key)))) return null;
  return partsSchema.safeParse(text.split('-')).data ?? null;
}

function signature(text: string, key: string): string {
  return createHmac('sha256', key).update(text).digest('hex').slice(0, 32);
}

/** Of two pilots that make it at once, one wins, and neither sees half a key. */
function keyIn(dataDir: string): string {
  const path = join(dataDir, KEY_FILE);
  const known = readIfThere(path);
  if (known) return known;
  if (known === '') rmSync(path);
  const draft = `${path}.${process.pid}`;
  mkdirSync(dataDir, { recursive: true });
  writeFileSync(draft, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    rmSync(draft);
  }
  return keyIn(dataDir);
}
