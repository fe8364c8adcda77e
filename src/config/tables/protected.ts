import { z } from 'zod';
import { withFix } from '../issues.js';
import { table } from '../table.js';
import { filledText, globList, patternList, slug, textList } from '../values.js';

const goIdentifier = z
  .string()
  .refine(
    (text) => /^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(text),
    withFix('This is not a bare Go identifier.', 'Leave out the package or receiver: "Begin" for db.Begin().'),
  );

export const protectedTable = table({
  name: slug.meta({ description: "What a task's Protected line calls the area.", examples: ['db'] }),
  label: filledText.optional().describe('What reports call it. By default its name.'),
  paths: globList.default([]).describe('The files in the area.'),
  patterns: patternList.default([]).describe('Added or removed lines that touch it.'),
  go_funcs_calling: z.array(goIdentifier).default([]).describe('Go functions that call one of these are in it.'),
  go_import_prefix: z.string().optional().describe('A new import between Go packages under this path touches it.'),
  on_undeclared: z.enum(['stop', 'report']).default('stop').describe('What an undeclared change leads to.'),
  review_points: textList.default([]).describe('What the reviewer checks when it is touched.'),
}).transform((area) => ({ ...area, label: area.label ?? area.name, goImportPrefix: area.goImportPrefix || null }));
