import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import type { PlanTask } from '../core/format/tasks.js';
import { Repository } from '../git/repository.js';
import { parsePlan } from '../plan/parse.js';
import type { Plan } from '../plan/plan.js';
import { planNameOf } from '../store/places.js';
import { orElse } from '../support/debug.js';
import { PilotError } from '../support/errors.js';
import { readText } from '../support/files.js';
import { topLevelOf } from './git.js';

export const DOCUMENTS_DIR = 'docs/private';
export const REVIEWS_DIR = `${DOCUMENTS_DIR}/reviews`;

/** A plan and its surroundings. Paths other than the root are relative to it. */
export interface Project {
  root: string;
  planPath: string;
  name: string;
  /** Where the flow's own files lie. */
  filesDir: string;
}

/** The root follows from the plan and not from the current folder, since agents wander between repositories. */
export async function projectOf(planFile: string): Promise<Project> {
  if (!existsSync(planFile)) throw noPlan(planFile);
  const documents = planFile.lastIndexOf(`/${DOCUMENTS_DIR}/`);
  const folder = await realpath(documents === -1 ? dirname(planFile) : planFile.slice(0, documents + 1));
  const root = documents === -1 ? ((await topLevelOf(folder)) ?? folder) : folder;
  const planPath = documents === -1 ? relative(root, join(folder, basename(planFile))) : planFile.slice(documents + 1);
  const name = planNameOf(planPath);
  return { root, planPath, name, filesDir: `${DOCUMENTS_DIR}/plans/files/${name}` };
}

export async function readPlan({ root, planPath }: Project): Promise<Plan> {
  const text = await readText(join(root, planPath));
  if (text === null) throw noPlan(join(root, planPath));
  return parsePlan(text, planPath);
}

export function taskIn(plan: Plan, id: string): PlanTask {
  const task = plan.tasks.find((each) => each.id === id);
  if (task !== undefined) return task;
  throw new PilotError(`Task ${id} is under way, but the plan no longer has it.`, 'Put it back, under the same id.');
}

/** Hidden from git, so that an agent's `git add --all` does not commit the flow's state into a task branch. */
export async function makeOwnFolder({ root }: Project, folder: string): Promise<void> {
  if (existsSync(join(root, folder))) return;
  // No object is read here, which is all that needs the environment.
  const repository = await Repository.around(root, {}).catch(orElse(null));
  if (repository === null) await mkdir(join(root, folder), { recursive: true });
  else await repository.makeOwnFolder(relative(repository.root, join(root, folder)));
}

function noPlan(path: string): PilotError {
  return new PilotError(`There is no plan at ${path}.`, 'Check the path, and the branch that is checked out.');
}
