import { z } from 'zod';
import { quotaReadingSchema, spendSchema } from './attempts.js';
import { gateFindingSchema } from './findings.js';
import {
  agentStepSchema,
  answerSchema,
  attemptOutcomeSchema,
  commandRunSchema,
  feedbackPhaseSchema,
  gateResultSchema,
  handEditSchema,
  inputsSchema,
  modeSchema,
  partSchema,
  pinSchema,
  pointSchema,
  replaySchema,
  reportVerdictSchema,
  restackRequestSchema,
  restackSchema,
  rungNameSchema,
  stackReviewSchema,
  stopSchema,
  ticksSchema,
  trialSchema,
  waitSchema,
} from './records.js';
import { messageSchema } from './replies.js';
import { planTaskSchema } from './tasks.js';

/** Format 2 lies in the git directory, and numbers its lines. It has every event of format 1, with the same meaning. */
export const JOURNAL_FORMAT = 2;

const task = z.string();

const runStartedSchema = z.object({
  type: z.literal('run_started'),
  format: z.literal([1, JOURNAL_FORMAT]),
  name: z.string(),
  project: z.string(),
  planPath: z.string(),
  /** The script file of a scripted run. */
  script: z.string().nullable(),
  /** `NAME-base`, and the person's branch that it pins. */
  base: pointSchema.extend({
    source: z.string(),
    /** With `--stack`, `source` is the top of another plan. This is that plan, and the person's branch below it. */
    stackedOn: z.object({ plan: z.string(), source: z.string() }).optional(),
  }),
  inputs: inputsSchema,
  mode: modeSchema,
});
export type RunStarted = z.infer<typeof runStartedSchema>;

const runEventSchema = z.discriminatedUnion('type', [
  runStartedSchema,
  z.object({ type: z.literal('run_resumed'), planPath: z.string(), script: z.string().nullable(), mode: modeSchema }),
  z.object({ type: z.literal('restacked'), restack: restackSchema }),
  z.object({ type: z.literal('restack_requested'), request: restackRequestSchema }),
  // The `count` lines that follow are what it means. A journal that ends before them holds neither.
  z.object({ type: z.literal('reply_taken'), id: z.string(), count: z.int(), message: messageSchema.optional() }),
  z.object({ type: z.literal('reply_refused'), id: z.string(), message: messageSchema, reason: z.string() }),
  z.object({ type: z.literal('carried'), stop: stopSchema }),
  z.object({ type: z.literal('carried_cleared'), index: z.number() }),
  // A yes to the edits that a stop shows. They are taken once the files are seen to be just those.
  z.object({ type: z.literal('edits_confirmed'), evidence: z.array(z.string()) }),
  z.object({ type: z.literal('inputs_approved'), inputs: inputsSchema }),
  z.object({ type: z.literal('base_moved'), commit: z.string() }),
  z.object({ type: z.literal('base_gated'), commands: z.array(commandRunSchema), red: z.array(z.string()) }),
  z.object({ type: z.literal('ticks_seen'), tasks: z.array(planTaskSchema) }),
  z.object({ type: z.literal('stack_reviewed'), review: stackReviewSchema }),
  // `findings` are positions among those of the final review.
  z.object({ type: z.literal('mend_added'), plan: planTaskSchema, findings: z.array(z.int()) }),
  z.object({ type: z.literal('mend_given_up'), task, reason: z.string() }),
  z.object({ type: z.literal('task_split'), task, parts: z.array(partSchema) }),
  z.object({ type: z.literal('spec_validated'), problems: z.array(z.string()) }),
  z.object({
    type: z.literal('spec_archived'),
    on: z.string(),
    branch: pointSchema.nullable(),
    problems: z.array(z.string()),
  }),
  z.object({ type: z.literal('note_left'), task: task.nullable(), note: z.string() }),
  z.object({ type: z.literal('stopped'), stop: stopSchema }),
  z.object({ type: z.literal('stop_cleared'), task: task.nullable(), approved: z.boolean() }),
  z.object({ type: z.literal('host_refused'), role: z.string(), host: z.string(), reason: z.string() }),
  z.object({ type: z.literal('quota_read'), account: z.string(), readings: z.array(quotaReadingSchema) }),
  z.object({ type: z.literal('wait_started'), wait: waitSchema }),
  z.object({ type: z.literal('budget_renewed'), spentUsd: z.number() }),
  z.object({ type: z.literal('paused'), reason: z.string() }),
  z.object({ type: z.literal('report_written'), version: z.number(), path: z.string(), isFinal: z.boolean() }),
  z.object({ type: z.literal('verdict_taken'), verdict: reportVerdictSchema }),
  z.object({
    type: z.literal('phase_added'),
    phase: feedbackPhaseSchema,
    inputs: inputsSchema,
    needsApproval: z.boolean(),
  }),
  z.object({ type: z.literal('phase_written') }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

/** The first release gave attempts none. */
const attemptId = z.string().optional();

/** A null task is a step about the whole plan. */
const attemptEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('attempt_started'),
    id: attemptId,
    task: task.nullable(),
    step: agentStepSchema,
    role: z.string(),
    /** The role whose step this was, when a fallback takes it. */
    standsInFor: z.string().nullable(),
    tool: z.string(),
    log: z.string(),
  }),
  z.object({ type: z.literal('conversation_known'), id: attemptId, task: task.nullable(), conversation: z.string() }),
  z.object({
    type: z.literal('attempt_finished'),
    id: attemptId,
    task: task.nullable(),
    outcome: attemptOutcomeSchema,
    /** Null when the attempt's files were not taken, as in a review. */
    pin: pinSchema.nullable(),
    spend: spendSchema.nullable(),
    /** How many ended. Any at all show that the model was answering. */
    toolCalls: z.int().optional(),
  }),
]);
export type AttemptEvent = z.infer<typeof attemptEventSchema>;

const taskEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('task_started'),
    task,
    branch: z.string(),
    start: pointSchema,
    lane: z.number(),
    /** The stuck tasks that it does not wait for, on the designer's judgement. */
    aheadOf: z.array(task).optional(),
    /** With `--ahead`, the task under review whose commit `start` is. */
    buildsOn: task.optional(),
  }),
  // What it did on a task under review is of no use, and it begins again from `start`.
  z.object({ type: z.literal('head_start_lost'), task, start: pointSchema }),
  z.object({ type: z.literal('rung_taken'), task, rung: rungNameSchema, role: z.string() }),
  // The designer cannot be called on.
  z.object({ type: z.literal('replan_skipped'), task }),
  z.object({ type: z.literal('fix_given_up'), task }),
  z.object({
    type: z.literal('replayed'),
    task,
    start: pointSchema,
    lane: z.number(),
    pin: pinSchema,
    replay: replaySchema,
    /** The task had not passed yet, and only moves to where the stack now stands. */
    isEarly: z.boolean().optional(),
    byHand: handEditSchema.optional(),
  }),
  z.object({ type: z.literal('task_joined'), task, next: task }),
  z.object({ type: z.literal('gate_started'), task }),
  z.object({ type: z.literal('gate_finished'), task, result: gateResultSchema }),
  // With `passed` false, the commit that the gate made is taken back.
  z.object({
    type: z.literal('examined'),
    task,
    findings: z.array(gateFindingSchema),
    trials: z.array(trialSchema),
    passed: z.boolean(),
  }),
  // With no commits, the tree is that of the last one.
  z.object({ type: z.literal('committed'), task, commits: z.array(z.string()) }),
  z.object({ type: z.literal('review_ticked'), task, ticks: z.array(ticksSchema), problem: z.string().nullable() }),
  z.object({ type: z.literal('review_answered'), task, answers: z.array(answerSchema) }),
  z.object({ type: z.literal('finding_waived'), task, finding: gateFindingSchema }),
  z.object({ type: z.literal('work_offered'), task, wip: pointSchema }),
  z.object({ type: z.literal('shell_opened'), task, role: z.string() }),
  z.object({
    type: z.literal('edits_collected'),
    task,
    /** Null when the person changed nothing. */
    pin: pinSchema.nullable(),
    byHand: handEditSchema.optional(),
  }),
  z.object({ type: z.literal('edits_clashed'), task, stop: stopSchema }),
  z.object({ type: z.literal('task_finished'), task }),
  z.object({ type: z.literal('task_delivered'), task, isTickedInPlace: z.boolean() }),
]);
export type TaskEvent = z.infer<typeof taskEventSchema>;

export type Event = RunEvent | AttemptEvent | TaskEvent;

/** One line of the journal. */
export const entrySchema = z.intersection(
  z.object({ at: z.iso.datetime() }),
  z.discriminatedUnion('type', [runEventSchema, attemptEventSchema, taskEventSchema]),
);
export type Entry<E extends Event = Event> = E & { at: string };
