import { z } from 'zod';
import type { Config } from '../config.js';
import { absolutePath, argumentText } from '../values.js';

export const hubTable = z
  .strictObject({
    upstream: argumentText.optional().describe('A git URL or path to fetch the base branch from.'),
    path: absolutePath.optional().describe("Accepted from koryluspilot's configs, and not used."),
  })
  .transform((hub): Config['hub'] => ({ upstream: hub.upstream ?? null, path: hub.path ?? null }));
