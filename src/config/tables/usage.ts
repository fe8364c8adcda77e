import { z } from 'zod';
import { durationSchema } from '../duration.js';
import { table } from '../table.js';

const cap = z.number().positive().max(100);
const estimate = z.number().min(0).max(100);

export const usageTable = table({
  five_hour_cap: cap.default(90).describe('The percentage of the five-hour quota to stay within.'),
  weekly_cap: cap.default(80).describe('The percentage of the weekly quota to stay within.'),
  five_hour_estimate: estimate.default(10).describe("A step's share of the five-hour quota, until it is measured."),
  weekly_estimate: estimate.default(2).describe("A step's share of the weekly quota, until it is measured."),
  safety_factor: z.number().min(1).default(1.5).describe('What estimates are multiplied by.'),
  reset_margin: durationSchema.prefault('1m').describe("How long after a quota's reset pilot goes on."),
  long_wait: durationSchema.prefault('10m').describe('The wait that calls for a fallback and a notification.'),
});
