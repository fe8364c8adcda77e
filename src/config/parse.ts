import { z } from 'zod';
import { InputError } from '../support/errors.js';
import type { Config, RoleConfig } from './config.js';
import { findConflicts } from './conflicts/find.js';
import { canReview } from './conflicts/roles.js';
import { configSchema } from './schema.js';
import { readToml } from './toml.js';
import { asTable } from './unchecked.js';

const MAX_BYTES = 2 ** 20;

/** Throws an InputError with every problem in the file. */
export function parseConfig(text: string, file: string): Config {
  if (Buffer.byteLength(text) > MAX_BYTES) {
    throw new InputError([{ file, message: 'This config is over 1 MB.', fix: 'Check that it is the right file.' }]);
  }
  const { reviewers, roles, recovery, ...rest } = readToml(text, file, configSchema, findConflicts);
  return {
    ...rest,
    recovery: boundsReworksAlone(text, file) ? { ...recovery, ladder: [], maxAttempts: null } : recovery,
    reviewers: reviewers ?? defaultReviewers(roles),
    roles: completeRoles(roles),
  };
}

/** Whoever wrote `gate.max_reworks`, and no `[recovery]`, meant it as the end of the tries. */
function boundsReworksAlone(text: string, file: string): boolean {
  const { gate, recovery } = readToml(text, file, z.record(z.string(), z.unknown()));
  return recovery === undefined && asTable(gate).max_reworks !== undefined;
}

/** A role that is there to stand in for another does not join the rotation, unless there is no other reviewer. */
function defaultReviewers(roles: Record<string, Pick<RoleConfig, 'fallback' | 'escalateTo'>>): string[] {
  const able = Object.keys(roles).filter(canReview);
  const own = able.filter(
    (name) => !Object.values(roles).some(({ fallback, escalateTo }) => [fallback, escalateTo].includes(name)),
  );
  return own.length > 0 ? own : able;
}

function completeRoles(written: Record<string, Omit<RoleConfig, 'name' | 'signIn'>>): Record<string, RoleConfig> {
  const designer = written.designer ?? written.implementer;
  const roles = Object.entries({ ...written, ...(designer && { designer }) });
  return Object.fromEntries(
    roles.map(([name, role]) => [name, { name, signIn: name in written ? name : 'implementer', ...role }]),
  );
}
