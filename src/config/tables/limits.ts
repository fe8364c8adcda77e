import { z } from 'zod';
import type { Limits } from '../config.js';
import { durationSchema } from '../duration.js';
import { complaint } from '../issues.js';

// Node fires a longer timer at once.
const LONGEST_TIMER = 2 ** 31 - 1;

const wait = durationSchema.refine((ms) => ms <= LONGEST_TIMER, complaint('This is too long.', 'Use "24d" or less.'));
const limit = wait.refine((ms) => ms > 0, complaint('Nothing can finish in no time.', 'Set a limit such as "1h".'));

export const limitsTable = z
  .strictObject({
    step: limit.prefault('3h').describe('The longest attempt by an agent.'),
    idle: limit.prefault('20m').describe('The longest silence from an agent.'),
    gate: limit.prefault('1h').describe('The longest gate command.'),
    retry_delay: wait.prefault('30s').describe('The wait before a failed attempt is tried again.'),
    budget_usd: z.number().positive().optional().describe('The most that a plan may cost, in US dollars.'),
  })
  .transform(
    ({ retry_delay, budget_usd, ...same }): Limits => ({
      ...same,
      retryDelay: retry_delay,
      budgetUsd: budget_usd ?? null,
    }),
  );
