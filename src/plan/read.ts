import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Grouping } from '../core/format/tasks.js';
import { InputError, type Problem } from '../support/errors.js';
import { readText } from '../support/files.js';
import { type PlanDocument, readDocuments } from './documents.js';
import { parsePlan } from './parse.js';
import type { Plan } from './plan.js';
import { requirementsIn, withRequirements } from './requirements.js';

export interface PlanOnDisk {
  plan: Plan;
  text: string;
  documents: PlanDocument[];
}

/** The plan at `file`, with the criteria that its neighbouring documents add. */
export async function readPlanFile(root: string, file: string, grouping?: Grouping): Promise<PlanOnDisk> {
  const inFolder = join(file, 'tasks.md');
  if (existsSync(join(root, inFolder)))
    throw new InputError([{ file, message: 'This is a folder.', fix: `Name the plan in it: ${inFolder}.` }]);
  const text = await readText(join(root, file));
  if (text === null)
    throw new InputError([{ file, message: 'There is no such plan.', fix: 'Give the path of a plan.' }]);
  const plan = parsePlan(text, file, grouping);
  const documents = await readDocuments(root, file, plan.dialect, text);
  return { plan: { ...plan, tasks: withRequirements(plan.tasks, requirementsIn(documents)) }, text, documents };
}

export function unknownAreas({ tasks }: Plan, file: string, areas: readonly { name: string }[]): Problem[] {
  const known = areas.map(({ name }) => name);
  const fix =
    known.length === 0 ? 'Define it under [[protected]] in the config.' : `The config has: ${known.join(', ')}.`;
  return tasks.flatMap(({ id, line, done, protectedAreas }) =>
    protectedAreas
      .filter(({ name }) => !done && name !== 'pilot' && !known.includes(name))
      .map(({ name }) => ({
        file,
        line,
        message: `Task ${id} declares the unknown area ${name}, which allows nothing.`,
        fix,
      })),
  );
}
