import { z } from 'zod';
import { table } from './table.js';
import { gateTable } from './tables/gate.js';
import { hubTable } from './tables/hub.js';
import { kubernetesTable } from './tables/kubernetes.js';
import { limitsTable } from './tables/limits.js';
import { notifyTable } from './tables/notify.js';
import { planTable } from './tables/plan.js';
import { promptsTable } from './tables/prompts.js';
import { protectedTable } from './tables/protected.js';
import { reportTable } from './tables/report.js';
import { roleTable } from './tables/role.js';
import { sandboxTable } from './tables/sandbox.js';
import { usageTable } from './tables/usage.js';
import { argumentText, repositoryPath, slug } from './values.js';

/** The rules for each key alone. Those between keys are in `conflicts.ts`. */
export const configSchema = table({
  project: slug.optional().describe("Names pilot's data for this repository."),
  base_branch: argumentText.optional().describe('The branch that the first task starts from.'),
  max_reviews: z.int().min(1).default(3).describe('The most reviews of one task.'),
  reviewers: z
    .array(z.string())
    .optional()
    .meta({ description: 'The roles that review, in turn.', examples: [['reviewer']] }),
  final_review: z.boolean().default(true).describe('Whether a plan of several tasks ends with a review of them all.'),
  plan: planTable.prefault({}).describe("How a plan's items become tasks."),
  documents_dir: repositoryPath.default('docs/private').describe('The folder for reviews and reports.'),
  hub: hubTable.prefault({}).describe("pilot's bare repository."),
  sandbox: sandboxTable.prefault({}).describe('Where agents and gate commands run.'),
  kubernetes: kubernetesTable.prefault({}).describe('The cluster, when that is where they run.'),
  roles: z.record(z.string(), roleTable).default({}).describe('The agents, by name.'),
  gate: gateTable.prefault({}).describe('What work must pass before its review.'),
  protected: z.array(protectedTable).default([]).describe('Areas that a task must declare before it changes them.'),
  limits: limitsTable.prefault({}).describe('Time limits and the budget.'),
  usage: usageTable.prefault({}).describe("How much of a subscription's quota pilot may use."),
  notify: notifyTable.prefault({}).describe('How to tell you of a stop, a long wait and the finish.'),
  report: reportTable.prefault({}).describe('The morning report.'),
  prompts: promptsTable.prefault({}).describe('Replacements for the shipped prompts.'),
});
