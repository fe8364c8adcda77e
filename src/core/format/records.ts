import { z } from 'zod';
import { agentFailureSchema } from './attempts.js';
import { gateFindingSchema } from './findings.js';
import { storedFeedbackResult, storedReplanResult, storedReviewResult, storedWorkResult } from './results.js';
import { dialectNameSchema, planTaskSchema } from './tasks.js';

export const agentStepSchema = z.enum([
  'implement',
  'rework',
  'review',
  'fix',
  'amend',
  'replan',
  'final_review',
  'feedback',
  'plan',
]);
export type AgentStep = z.infer<typeof agentStepSchema>;

export const stepSchema = z.enum([...agentStepSchema.options, 'gate', 'answer', 'collect', 'replay', 'deliver']);
export type Step = z.infer<typeof stepSchema>;

export const rungNameSchema = z.enum(['fresh', 'other', 'replan']);
export type RungName = z.infer<typeof rungNameSchema>;

/** A branch as it stood at one moment. */
export const pointSchema = z.object({ branch: z.string(), commit: z.string() });
export type Point = z.infer<typeof pointSchema>;

const recoverySchema = z.object({
  outage: z.number(),
  ladder: z.array(rungNameSchema),
  maxAttempts: z.number().nullable(),
  roles: z.record(z.string(), z.object({ fallback: z.string().nullable(), escalateTo: z.string().nullable() })),
});
export type Recovery = z.infer<typeof recoverySchema>;

/** The snapshot of what the person wrote. Every decision reads this, never the live files. */
export const inputsSchema = z.object({
  planText: z.string(),
  configText: z.string(),
  configPath: z.string(),
  /** The texts of the prompts that the config replaces. */
  prompts: z.record(z.string(), z.string()),
  dialect: dialectNameSchema,
  /** The proposal, design, specs and the like that lie beside the plan. */
  documents: z.array(z.object({ path: z.string(), text: z.string() })),
  title: z.string(),
  language: z.enum(['en', 'ja']),
  design: z.string(),
  constraints: z.string(),
  tasks: z.array(planTaskSchema),
  ticks: z.enum(['in_commits', 'in_place']),
  rules: z.object({
    reviewers: z.array(z.string()),
    maxReviews: z.number(),
    maxReworks: z.number(),
    retryDelay: z.number(),
    resetMargin: z.number(),
    budgetUsd: z.number().nullable(),
    caps: z.object({ five_hour: z.number(), weekly: z.number() }),
    hasFinalCommands: z.boolean(),
    finalReview: z.boolean(),
    /** The first release had none. */
    recovery: recoverySchema.optional(),
  }),
});
export type Inputs = z.infer<typeof inputsSchema>;
export type Rules = Inputs['rules'];

/** What an agent wrote that its tree does not hold. */
const leftOutSchema = z.object({
  /** A blob in the hub, which lists the ignored files that could be its work. */
  ignored: z.string().nullable(),
  inSubmodules: z.array(z.object({ submodule: z.string(), path: z.string(), mode: z.string(), id: z.string() })),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

/** An agent's tree, and the commit that holds it in the hub. That is on no task branch until the gate has passed. */
export const pinSchema = z.object({ commit: z.string(), tree: z.string(), leftOut: leftOutSchema.optional() });
export type Pin = z.infer<typeof pinSchema>;

export const attemptOutcomeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('worked'), result: storedWorkResult }),
  z.object({
    kind: z.literal('reviewed'),
    result: storedReviewResult,
    document: z.string(),
    /** The reviewer used no tool, though it was asked twice. */
    isUnexamined: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('replanned'), result: storedReplanResult }),
  z.object({ kind: z.literal('designed'), result: storedFeedbackResult }),
  z.object({ kind: z.literal('escalated'), result: storedWorkResult }),
  z.object({ kind: z.literal('failed'), failure: agentFailureSchema }),
]);
export type AttemptOutcome = z.infer<typeof attemptOutcomeSchema>;

export const commandRunSchema = z.object({
  command: z.string(),
  isSetup: z.boolean(),
  exitCode: z.number(),
  timedOut: z.boolean(),
  /** It failed, then passed when run once more. */
  flaky: z.boolean(),
  /** It was red on the base and has not passed since, so its failure holds nothing up. */
  excused: z.boolean(),
  durationMs: z.number(),
  /** The end of the output; for a flake, of the run that failed. The whole of it is in `log`. */
  output: z.string(),
  /** Set when a failure's `output` is not all of it: the passages of the whole that tell of failures. */
  failures: z.string().optional(),
  /** How many tests its ledger shows to have passed. Absent when none was kept. */
  tests: z.int().optional(),
  /** On the base it passed only without the ledger's hooks. */
  isUnhooked: z.boolean().optional(),
  /** It ran with `gate.hidden` in place. Its `output` has only the names of the tests that failed. */
  isHidden: z.boolean().optional(),
  /** No command ran any of those. */
  isIdle: z.boolean().optional(),
  log: z.string(),
});
export type CommandRun = z.infer<typeof commandRunSchema>;

/** The gate's commands on a tree that mixes the task's files with those from before it. It never blocks. */
export const trialSchema = z.object({
  kind: z.enum(['base_definitions', 'tests_without_code', 'old_tests']),
  commands: z.array(commandRunSchema),
});
export type Trial = z.infer<typeof trialSchema>;

export const gateResultSchema = z.object({
  tree: z.string(),
  /** The plan's `final` commands, which have no findings or trials. */
  isFinal: z.boolean(),
  findings: z.array(gateFindingSchema),
  commands: z.array(commandRunSchema),
  trials: z.array(trialSchema),
  /** Changed source files that no command covers. */
  unverified: z.array(z.string()),
  /** Files whose conflict nobody has touched, or that still hold its markers. */
  unresolved: z.array(z.string()),
  passed: z.boolean(),
  /** The extra runs that this tree calls for are yet to come, beside its review. */
  isExamDue: z.boolean().optional(),
});
export type GateResult = z.infer<typeof gateResultSchema>;

/** What is to be done about one finding of a review. */
export const answerSchema = z.object({
  /** Positions in the finding's options. */
  chosen: z.array(z.number()),
  reply: z.string(),
  byPerson: z.boolean(),
});
export type Answer = z.infer<typeof answerSchema>;

/** What the person has ticked and written under one finding of a review's file. */
export const ticksSchema = z.object({ chosen: z.array(z.number()), reply: z.string() });
export type Ticks = z.infer<typeof ticksSchema>;

/** One of the tasks that the designer puts in the place of a stuck one. */
export const partSchema = z.object({ id: z.string(), title: z.string(), details: z.array(z.string()) });
export type Part = z.infer<typeof partSchema>;

/** The final review. */
export const stackReviewSchema = z.object({
  /** Names the work that it saw, which a replay on another base leaves the same. */
  subject: z.string(),
  role: z.string(),
  criteria: z.array(z.string()),
  result: storedReviewResult,
});
export type StackReview = z.infer<typeof stackReviewSchema>;

/** What the person said of one version of the report. */
export const reportVerdictSchema = z.object({
  version: z.number(),
  items: z.array(
    z.object({
      id: z.string(),
      number: z.number(),
      title: z.string(),
      /** What the item was about, so that an OK lapses when that changes. */
      subject: z.string(),
      status: z.enum(['ok', 'ng', '']),
      comment: z.string(),
      /** Its task was redone or dropped along with the verdict, so the designer has nothing to mend. */
      isGivenUp: z.boolean().optional(),
    }),
  ),
  comment: z.string(),
  /** `more_work` is work that the person asked for by other means, such as a new task in the plan. */
  outcome: z.enum(['verified', 'feedback', 'more_work']),
});
export type ReportVerdict = z.infer<typeof reportVerdictSchema>;

/** Tasks that answer a verdict. Their ids are `fbROUND-1` and on. */
export const feedbackPhaseSchema = z.object({
  round: z.number(),
  version: z.number(),
  tasks: storedFeedbackResult.shape.tasks,
});
export type FeedbackPhase = z.infer<typeof feedbackPhaseSchema>;

/** How one `pilot run` works. The next run does not inherit it. */
export const modeSchema = z.object({
  jobs: z.number(),
  keepGoing: z.boolean(),
  /** It stays alive at a stop. */
  waits: z.boolean().optional(),
  /** While a task is reviewed, the next starts on its tree. */
  ahead: z.boolean().optional(),
});
export type Mode = z.infer<typeof modeSchema>;

/** A task's work, carried over to another start. It is on no branch until the gate has passed. */
export const replaySchema = z.object({
  /** Empty after a conflict. */
  commits: z.array(z.string()),
  conflicts: z.array(z.string()),
  /** For the one commit that takes the place of all, should an agent have to mend the tree. */
  message: z.string(),
});
export type Replay = z.infer<typeof replaySchema>;

/** What the person changed in a task themselves. */
export const handEditSchema = z.object({
  paths: z.array(z.string()),
  /** Of their commits. An edit in `pilot shell` has none. */
  subjects: z.array(z.string()),
  /** What the gate finds in their edit alone. It is reported, and no agent is asked to undo it. */
  findings: z.array(gateFindingSchema),
});
export type HandEdit = z.infer<typeof handEditSchema>;

/** A change to a finished task. `sources` name the comments or the check on a forge that asked for it. */
const amendmentSchema = z.object({ task: z.string(), note: z.string(), sources: z.array(z.string()) });
export type Amendment = z.infer<typeof amendmentSchema>;

/** Everything that `sync`, `redo`, `amend` and `drop` change, as one event, so that a kill cannot leave half of it. */
export const restackSchema = z.object({
  /** The base's new commit. */
  base: z.string().nullable(),
  /** The plan that this one was stacked on is merged, and the base follows that plan's own branch from now on. */
  isUnstacked: z.boolean().optional(),
  merged: z.array(z.string()),
  dropped: z.array(z.string()),
  redone: z.array(z.object({ task: z.string(), note: z.string() })),
  amended: z.array(amendmentSchema).optional(),
  /** People's own commits on a task's branch, here or on the remote, and where that branch stands. */
  adopted: z.array(z.object({ task: z.string(), commits: z.array(z.string()), tip: z.string() })),
});
export type Restack = z.infer<typeof restackSchema>;

/** What a reply asks to be done to a task, which takes it off the stack. */
export const restackRequestSchema = z.object({
  kind: z.enum(['redo', 'drop', 'amend']),
  task: z.string(),
  note: z.string(),
});
export type RequestedChange = z.infer<typeof restackRequestSchema>;

export const waitSchema = z.object({
  task: z.string().nullable(),
  role: z.string(),
  kind: z.enum(['quota', 'retry']),
  until: z.iso.datetime(),
  reason: z.string(),
});
export type Wait = z.infer<typeof waitSchema>;

export const stopSchema = z.object({
  /** Null when it holds up the whole run. */
  task: z.string().nullable(),
  step: stepSchema.nullable(),
  reason: z.enum([
    'plan_changed',
    'config_changed',
    'base_broken',
    'protected_area',
    'gate_finding',
    'gate_failed',
    'escalated',
    'review_question',
    'review_limit',
    'agent_failed',
    'timeout',
    'auth',
    'budget',
    'human_task',
    'feedback_approval',
    'conflict',
  ]),
  role: z.string().nullable(),
  summary: z.string(),
  evidence: z.array(z.string()),
  /** Those that `-allow` must waive for the task to go on as it is. */
  findings: z.array(gateFindingSchema),
});
export type Stop = z.infer<typeof stopSchema>;
export type StopReason = Stop['reason'];
