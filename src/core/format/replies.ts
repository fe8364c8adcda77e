import { z } from 'zod';
import { gateFindingSchema } from './findings.js';
import { inputsSchema, reportVerdictSchema, restackRequestSchema, ticksSchema } from './records.js';
import { planTaskSchema } from './tasks.js';

const task = z.string();
/** A position among the run's stops, which no other stop ever has. */
const stop = z.int();

/**
 * One thing that the person says. Each names what it is about as they saw that, so it cannot land on a later stop,
 * review, piece of work or report.
 */
export const messageSchema = z.discriminatedUnion('kind', [
  /** All that `pilot answer` or the page says to one stop, so that it is taken or refused as a whole. */
  z.object({
    kind: z.literal('answer'),
    stop,
    note: z.string(),
    /** The ids of findings to waive. */
    allow: z.array(z.string()),
    approve: z.boolean(),
    /** For a reviewer's questions: one for each finding of the review. */
    ticks: z.array(ticksSchema),
    /** The task goes on only once each finding of the stop is waived. */
    onlyWaives: z.boolean(),
  }),
  z.object({ kind: z.literal('resume'), stop, approve: z.boolean() }),
  /** With no stop, it is for whichever agent comes next. */
  z.object({ kind: z.literal('note'), stop: stop.nullable(), text: z.string() }),
  z.object({ kind: z.literal('waive'), task, finding: gateFindingSchema }),
  /** A yes to what `--keep-going` went past, by its position among those. */
  z.object({ kind: z.literal('confirm'), carried: z.int() }),
  /** `replaces` is the `inputsVersion` against which the edits were shown. */
  z.object({ kind: z.literal('approve_edits'), replaces: z.string(), inputs: inputsSchema }),
  z.object({ kind: z.literal('tick'), task: planTaskSchema }),
  /** `problem` says why the review's file cannot be read. */
  z.object({
    kind: z.literal('answer_review'),
    task,
    review: z.int(),
    ticks: z.array(ticksSchema),
    problem: z.string().nullable(),
  }),
  /** `redos` is how often the task had been redone. Unfinished work is named by its `stop`. */
  z.object({ kind: restackRequestSchema.shape.kind, task, redos: z.int(), note: z.string(), stop: stop.optional() }),
  reportVerdictSchema.omit({ outcome: true }).extend({ kind: z.literal('verdict') }),
]);
export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Kind extends Message['kind']> = Message & { kind: Kind };

/** A message in the inbox. Its id is how the journal knows that it has been dealt with. */
export const replySchema = z.object({ id: z.string(), message: messageSchema });
export type Reply = z.infer<typeof replySchema>;
