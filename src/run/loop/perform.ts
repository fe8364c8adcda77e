import type { Event } from '../../core/format/events.js';
import type { Stop } from '../../core/format/records.js';
import type { Action, AttemptSpec } from '../../core/policy/actions.js';
import type { Context } from '../context.js';
import { answer } from '../steps/answer.js';
import { collect } from '../steps/collect.js';
import { commit } from '../steps/commit.js';
import { deliver } from '../steps/deliver.js';
import { addPhase, feedback, writePhase } from '../steps/feedback.js';
import { closeReview, finalReview } from '../steps/final-review.js';
import { gate } from '../steps/gate.js';
import { gateBase } from '../steps/gate-base.js';
import { gateFinal } from '../steps/gate-final.js';
import { offer } from '../steps/offer.js';
import { archiveSpec, validateSpec } from '../steps/openspec.js';
import { replay } from '../steps/replay.js';
import { report } from '../steps/report.js';
import { review } from '../steps/review.js';
import { finish, start } from '../steps/start.js';
import { work } from '../steps/work.js';
import { admit } from './admission.js';

export function perform(action: Action, context: Context): Event[] | Promise<Event[]> {
  switch (action.kind) {
    case 'start':
      return start(action.task, context);
    case 'attempt':
      return admit(action, takeTurn, context);
    case 'gate':
      return gate(action.task, context);
    case 'gate_base':
      return gateBase(context);
    case 'gate_final':
      return gateFinal(action.task, context);
    case 'commit':
      return commit(action.task, context);
    case 'answer':
      return answer(action.task, context);
    case 'finish':
      return finish(action.task, context);
    case 'replay':
      return replay(action.task, context);
    case 'deliver':
      return deliver(action.task, context);
    case 'offer':
      return offer(action.task, context);
    case 'collect':
      return collect(action.task, context);
    case 'report':
      return report(context);
    case 'join':
      return [{ type: 'task_joined', task: action.task, next: action.next }];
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
    case 'carry':
      return carry(action.stop);
    case 'stop':
      return [{ type: 'stopped', stop: action.stop }];
  }
}

function takeTurn({ task, ...turn }: AttemptSpec, context: Context): Promise<Event[]> {
  if (task === null) return (turn.step === 'feedback' ? feedback : finalReview)({ ...turn, task }, context);
  return (turn.step === 'review' ? review : work)({ ...turn, task }, context);
}

/** One for each finding, since each has its own `-allow`. */
function carry(stop: Stop): Event[] {
  const each = stop.findings.map((finding, index) => ({
    ...stop,
    findings: [finding],
    evidence: stop.evidence.slice(index, index + 1),
  }));
  return (each.length === 0 ? [stop] : each).map((part) => ({ type: 'carried', stop: part }));
}
