import { z } from 'zod';
import { durationSchema } from '../duration.js';
import { withFix } from '../issues.js';
import { table } from '../table.js';

// Node fires a longer timer at once.
const LONGEST_TIMER = 2 ** 31 - 1;

const wait = durationSchema.refine((ms) => ms <= LONGEST_TIMER, withFix('This is too long.', 'Use "24d" or less.'));
const limit = wait.refine((ms) => ms > 0, withFix('Nothing can finish in no time.', 'Set a limit such as "1h".'));

export const limitsTable = table({
  step: limit.prefault('3h').describe('The longest attempt by an agent.'),
  idle: limit.prefault('20m').describe('The longest silence from an agent.'),
  gate: limit.prefault('1h').describe('The longest gate command.'),
  retry_delay: wait.prefault('30s').describe('The wait before a failed attempt is tried again.'),
  budget_usd: z.number().positive().optional().describe('The most that a plan may cost, in US dollars.'),
});
