import type { Event } from '../../core/format/events.js';
import type { AttemptSpec, Work } from '../../core/policy/actions.js';
import type { Context } from '../context.js';
import { collect } from '../steps/collect.js';
import { commit } from '../steps/commit.js';
import { deliver } from '../steps/deliver.js';
import { addPhase, feedback, writePhase } from '../steps/feedback.js';
import { gateBase } from '../steps/gate/base.js';
import { examine } from '../steps/gate/examine.js';
import { gate, gateFinal } from '../steps/gate/gate.js';
import { offer } from '../steps/offer.js';
import { archiveSpec, validateSpec } from '../steps/openspec.js';
import { replan } from '../steps/replan.js';
import { replay } from '../steps/replay.js';
import { report } from '../steps/report.js';
import { restack } from '../steps/restack.js';
import { closeReview, finalReview, review } from '../steps/review.js';
import { work } from '../steps/work.js';
import { admit } from './admit.js';
import type { StepResult } from './loop.js';

type Steps<Input extends unknown[]> = Record<string, (...input: Input) => StepResult | Promise<StepResult>>;

const TASK_STEPS = { gate, examine, gate_final: gateFinal, commit, replay, deliver, offer, collect } satisfies Steps<
  [string, Context]
>;

const PLAN_STEPS = {
  gate_base: gateBase,
  restack: (context): Promise<Event[]> => restack({}, context),
  report,
  close_review: closeReview,
  validate_spec: validateSpec,
  archive_spec: archiveSpec,
  add_phase: addPhase,
  write_phase: ({ repository, state }): Promise<Event[]> => writePhase(repository.root, state()),
} satisfies Steps<[Context]>;

export function perform(action: Work, context: Context): StepResult | Promise<StepResult> {
  if (action.kind === 'attempt') {
    const { task, step } = action;
    if (step === 'replan' && task !== null && !context.canReplan) return [{ type: 'replan_skipped', task }];
    return admit(action, stepFor, context);
  }
  return 'task' in action ? TASK_STEPS[action.kind](action.task, context) : PLAN_STEPS[action.kind](context);
}

function stepFor({ task, ...spec }: AttemptSpec, context: Context): Promise<Event[]> {
  if (task === null) return (spec.step === 'feedback' ? feedback : finalReview)({ ...spec, task }, context);
  return (spec.step === 'review' ? review : spec.step === 'replan' ? replan : work)({ ...spec, task }, context);
}
