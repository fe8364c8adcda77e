import { z } from 'zod';
import type { ProtectedArea } from '../config.js';
import { complaint } from '../issues.js';
import { filledText, globList, patternList, slug, textList } from '../values.js';

const goIdentifier = z
  .string()
  .refine(
    (text) => /^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(text),
    complaint('This is not a bare Go identifier.', 'Leave out the package or receiver: "Begin" for db.Begin().'),
  );

export const protectedTable = z
  .strictObject({
    name: slug.meta({ description: "What a task's Protected line calls the area.", examples: ['db'] }),
    label: filledText.optional().describe('What reports call it. By default its name.'),
    paths: globList.default([]).describe('The files in the area.'),
    patterns: patternList.default([]).describe('Added or removed lines that touch it.'),
    go_funcs_calling: z.array(goIdentifier).default([]).describe('Go functions that call one of these are in it.'),
    go_import_prefix: z.string().optional().describe('A new import between Go packages under this path touches it.'),
    on_undeclared: z.enum(['stop', 'report']).default('stop').describe('What an undeclared change leads to.'),
    review_points: textList.default([]).describe('What the reviewer checks when it is touched.'),
  })
  .transform(
    (area): ProtectedArea => ({
      name: area.name,
      label: area.label ?? area.name,
      paths: area.paths,
      patterns: area.patterns,
      goFuncsCalling: area.go_funcs_calling,
      goImportPrefix: area.go_import_prefix || null,
      onUndeclared: area.on_undeclared,
      reviewPoints: area.review_points,
    }),
  );
