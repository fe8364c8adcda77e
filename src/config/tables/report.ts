import { z } from 'zod';
import { complaint } from '../issues.js';

const address = z
  .string()
  .refine(
    (text) => Number(/^(?:[\w.-]*|\[[\da-f:.]+\]):(\d+)$/i.exec(text)?.[1]) <= 65_535,
    complaint('This is not an address.', 'Write a host and a port, such as "127.0.0.1:4190".'),
  )
  .meta({ examples: ['127.0.0.1:4190'] });

export const reportTable = z.strictObject({
  addr: address.default('127.0.0.1:4190').describe('Where `pilot report` listens.'),
  setup: z.array(z.string()).default([]).describe('Commands that the report shows. pilot never runs them.'),
});
