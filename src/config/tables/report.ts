import { z } from 'zod';
import { durationSchema } from '../duration.js';
import { withFix } from '../issues.js';
import { table } from '../table.js';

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

const publicUrl = z
  .string()
  .refine(
    (text) => /^https?:\/\/[^/?#@\s]+(\/|\/_koryluspilot\/?)?$/i.test(text) && URL.canParse(text),
    withFix('This is not the address of a site.', 'Write it with no path, such as "https://pilot.example.com".'),
  )
  .meta({ examples: ['https://pilot.example.com'] })
  .transform((text) => new URL(text).origin);

export const reportTable = table({
  addr: addressSchema.default('127.0.0.1:4190').describe('Where `pilot report` and `pilot run --wait` listen.'),
  url: publicUrl
    .optional()
    .describe('The address at which you reach that from outside. With it, every request needs a token or a link.'),
  link_lifetime: durationSchema.prefault('24h').describe('How long the link in a notification works.'),
  hosts: z
    .array(hostName)
    .default([])
    .meta({ description: 'The names of dev sites whose proxy may pass the report on.', examples: [['shop.test']] }),
  setup: z.array(z.string()).default([]).describe('Commands that the report shows. pilot never runs them.'),
});
