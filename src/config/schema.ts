import { z } from 'zod';
import { rungNameSchema } from '../core/format/records.js';
import { DEFAULT_GROUPING } from '../core/format/tasks.js';
import { DEFAULT_OUTAGE_HOURS } from '../core/policy/recovery-rules.js';
import { durationSchema } from './duration.js';
import { withFix } from './issues.js';
import { table } from './table.js';
import { gateTable } from './tables/gate.js';
import { kubernetesTable } from './tables/kubernetes.js';
import { mcpTable } from './tables/mcp.js';
import { notifyTable } from './tables/notify.js';
import { protectedTable } from './tables/protected.js';
import { reportTable } from './tables/report.js';
import { roleTable } from './tables/role.js';
import { sandboxTable } from './tables/sandbox.js';
import { absolutePath, argumentText, branchPrefix, plainUrl, repositoryPath, slug, textList } from './values.js';

// The short tables are here. The longer ones have a file each, in tables/.

const planTable = table({
  group: z
    .enum(['auto', 'item', 'section'])
    .default('auto')
    .describe('What makes one task. "auto" is each dialect\'s custom.'),
  max_items: z.int().min(1).default(DEFAULT_GROUPING.maxItems).describe('The most items of a section in one task.'),
});

const hubTable = table({
  upstream: argumentText.optional().describe('A git URL or path to fetch the base branch from.'),
  path: absolutePath.optional().describe("Accepted from koryluspilot's configs, and not used."),
});

// Node fires a longer timer at once.
const LONGEST_TIMER = 2 ** 31 - 1;

const wait = durationSchema.refine((ms) => ms <= LONGEST_TIMER, withFix('This is too long.', 'Use "24d" or less.'));
const limit = wait.refine((ms) => ms > 0, withFix('Nothing can finish in no time.', 'Set a limit such as "1h".'));

const limitsTable = table({
  step: limit.prefault('3h').describe('The longest attempt by an agent.'),
  idle: limit.prefault('20m').describe('The longest silence from an agent.'),
  gate: limit.prefault('1h').describe('The longest gate command.'),
  retry_delay: wait.prefault('30s').describe('The wait before a failed attempt is tried again.'),
  budget_usd: z.number().positive().optional().describe('The most that a plan may cost, in US dollars.'),
});

const cap = z.number().positive().max(100);
const estimate = z.number().min(0).max(100);

const usageTable = table({
  five_hour_cap: cap.default(90).describe('The percentage of the five-hour quota to stay within.'),
  weekly_cap: cap.default(80).describe('The percentage of the weekly quota to stay within.'),
  five_hour_estimate: estimate.default(10).describe("A step's share of the five-hour quota, until it is measured."),
  weekly_estimate: estimate.default(2).describe("A step's share of the weekly quota, until it is measured."),
  safety_factor: z.number().min(1).default(1.5).describe('What estimates are multiplied by.'),
  reset_margin: durationSchema.prefault('1m').describe("How long after a quota's reset pilot goes on."),
  extra_usage: z.boolean().default(false).describe('Whether a subscription may run on paid credits past its limits.'),
  long_wait: durationSchema.prefault('10m').describe('The wait that calls for a fallback and a notification.'),
});

const recoveryTable = table({
  outage: durationSchema
    .prefault(`${DEFAULT_OUTAGE_HOURS}h`)
    .describe("How long a vendor's passing failures are waited out."),
  ladder: z
    .array(rungNameSchema)
    .refine(
      (rungs) => !rungs.slice(0, -1).includes('replan'),
      withFix('Nothing can follow "replan", which ends the tries at a task.', 'Put it last, and only once.'),
    )
    .default(['fresh', 'other', 'replan'])
    .describe('What is tried, in turn, when the reworks are used up.'),
  max_attempts: z.int().min(1).default(10).describe('The most agent attempts at one task, its reviews aside.'),
});

const publishTable = table({
  forge: z
    .enum(['github', 'gitlab', 'gitea'])
    .optional()
    .describe("The kind of forge, where the remote's host does not tell."),
  url: plainUrl.optional().describe("The forge's address, where the remote's does not tell."),
  trusted: textList
    .default([])
    .meta({ description: 'Whose comments give work, besides those with write access.', examples: [['review-bot']] }),
});

const promptsTable = z.strictObject({
  implement: repositoryPath.optional().describe('A file with the prompt that starts a task.'),
  rework: repositoryPath.optional().describe('A file with the prompt after a failed gate.'),
  review: repositoryPath.optional().describe('A file with the prompt for a review.'),
  fix: repositoryPath.optional().describe("A file with the prompt that applies a review's fixes."),
  amend: repositoryPath.optional().describe('A file with the prompt that changes a finished task.'),
  final_review: repositoryPath.optional().describe('A file with the prompt for the review of the whole stack.'),
  replan: repositoryPath.optional().describe('A file with the prompt for the designer about a stuck task.'),
  plan: repositoryPath.optional().describe('A file with the prompt of `pilot plan`.'),
  feedback: repositoryPath.optional().describe('A file with the prompt that turns your answers into tasks.'),
});

/** The rules for each key alone. Those between keys are in conflicts/. */
export const configSchema = table({
  project: slug.optional().describe("Names pilot's data for this repository."),
  base_branch: argumentText.optional().describe('The branch that the first task starts from.'),
  branch_prefix: branchPrefix.default('').describe('What goes before the name of each branch of a new run.'),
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
  mcp: z.record(z.string(), mcpTable).default({}).describe('MCP servers, for the roles that name them.'),
  gate: gateTable.prefault({}).describe('What work must pass before its review.'),
  protected: z.array(protectedTable).default([]).describe('Areas that a task must declare before it changes them.'),
  limits: limitsTable.prefault({}).describe('Time limits and the budget.'),
  recovery: recoveryTable.prefault({}).describe('What pilot tries before it stops for you.'),
  usage: usageTable.prefault({}).describe("How much of a subscription's quota pilot may use."),
  notify: notifyTable.prefault({}).describe('How to tell you of a stop, a long wait and the finish.'),
  report: reportTable.prefault({}).describe('The morning report.'),
  publish: publishTable.prefault({}).describe('The forge, and whose words there give work.'),
  prompts: promptsTable.prefault({}).describe('Replacements for the shipped prompts.'),
});
