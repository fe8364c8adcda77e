import { z } from 'zod';
import { withFix } from '../issues.js';

export const addressSchema = z
  .string()
  .refine(
    (text) => Number(/^(?:[\w.-]*|\[[\da-f:.]+\]):(\d+)$/i.exec(text)?.[1]) <= 65_535,
    withFix('This is not an address.', 'Write a host and a port, such as "127.0.0.1:4190".'),
  )
  .meta({ examples: ['127.0.0.1:4190'] });

const hostName = z
  .string()
  .toLowerCase()
  .refine(
    (text) => /^[\w.-]+(:\d+)?$/.test(text),
    withFix('This is not a host name.', 'Write it without "http://" or a path, such as "shop.test".'),
  );

export const reportTable = z.strictObject({
  addr: addressSchema.default('127.0.0.1:4190').describe('Where `pilot report` listens.'),
  hosts: z
    .array(hostName)
    .default([])
    .meta({ description: 'The names of dev sites whose proxy may pass the report on.', examples: [['shop.test']] }),
  setup: z.array(z.string()).default([]).describe('Commands that the report shows. pilot never runs them.'),
});
