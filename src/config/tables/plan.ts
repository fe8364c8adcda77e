import { z } from 'zod';
import { DEFAULT_GROUPING } from '../../core/format/tasks.js';
import { table } from '../table.js';

export const planTable = table({
  group: z
    .enum(['auto', 'item', 'section'])
    .default('auto')
    .describe('What makes one task. "auto" is each dialect\'s custom.'),
  max_items: z.int().min(1).default(DEFAULT_GROUPING.maxItems).describe('The most items of a section in one task.'),
});
