import type { Event } from '../../core/format/events.js';
import type { AttemptSpec, Work } from '../../core/policy/actions.js';
import type { Context } from '../context.js';
import { collect } from '../steps/collect.js';
import { commit } from '../steps/commit.js';
import { deliver } from '../steps/deliver.js';
import { addPhase, feedback, writePhase } from '../steps/feedback.js';
import { gate, gateFinal } from '../steps/gate.js';
import { gateBase } from '../steps/gate-base.js';
import { offer } from '../steps/offer.js';
import { archiveSpec, validateSpec } from '../steps/openspec.js';
import { replay } from '../steps/replay.js';
import { report } from '../steps/report.js';
import { restack } from '../steps/restack.js';
import { closeReview, finalReview, review } from '../steps/review.js';
import { work } from '../steps/work.js';
import { admit } from './admit.js';
import type { StepResult } from './loop.js';

export function perform(action: Work, context: Context): StepResult | Promise<StepResult> {
  switch (action.kind) {
    case 'attempt':
      return admit(action, stepFor, context);
    case 'gate':
      return gate(action.task, context);
    case 'gate_base':
      return gateBase(context);
    case 'gate_final':
      return gateFinal(action.task, context);
    case 'commit':
      return commit(action.task, context);
    case 'replay':
      return replay(action.task, context);
    case 'deliver':
      return deliver(action.task, context);
    case 'offer':
      return offer(action.task, context);
    case 'collect':
      return collect(action.task, context);
    case 'restack':
      return restack({}, context);
    case 'report':
      return report(context);
    case 'close_review':
      return closeReview(context);
    case 'validate_spec':
      return validateSpec(context);
    case 'archive_spec':
      return archiveSpec(context);
    case 'add_phase':
      return addPhase(context);
    case 'write_phase':
      return writePhase(context.repository.root, context.state());
  }
}

function stepFor({ task, ...spec }: AttemptSpec, context: Context): Promise<Event[]> {
  if (task === null) return (spec.step === 'feedback' ? feedback : finalReview)({ ...spec, task }, context);
  return (spec.step === 'review' ? review : work)({ ...spec, task }, context);
}
