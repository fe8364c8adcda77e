import { z } from 'zod';
import type { AgentFailure } from '../core/format/attempts.js';

/** It comes out of a sandbox and goes back in as an argument, so it must not look like a flag. */
export const conversationIdSchema = z.string().regex(/^\w[\w.-]{0,199}$/);

export function causeOfStatus(status: number | null | undefined): AgentFailure['cause'] | undefined {
  if (status === null || status === undefined) return undefined;
  if (status === 401 || status === 403) return 'auth';
  if (status === 404) return 'bad_model';
  return status === 408 || status === 429 || status >= 500 ? 'transient' : undefined;
}

export function flag(name: string, value: string | null): string[] {
  return value === null ? [] : [name, value];
}
