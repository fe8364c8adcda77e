import type { Event } from '../state/events.js';
import type { Action, Turn } from './actions.js';
import { admit } from './admission.js';
import type { Context } from './context.js';
import { decide } from './decide.js';
import { pauseAt } from './pause.js';
import { Recovery } from './recovery.js';
import { answer } from './steps/answer.js';
import { collect } from './steps/collect.js';
import { commit } from './steps/commit.js';
import { deliver } from './steps/deliver.js';
import { addPhase, feedback, writePhase } from './steps/feedback.js';
import { closeReview, finalReview } from './steps/final-review.js';
import { gate } from './steps/gate.js';
import { gateBase } from './steps/gate-base.js';
import { gateFinal } from './steps/gate-final.js';
import { offer } from './steps/offer.js';
import { archiveSpec, validateSpec } from './steps/openspec.js';
import { report } from './steps/report.js';
import { review } from './steps/review.js';
import { start } from './steps/start.js';
import { work } from './steps/work.js';

/** The rest is bookkeeping, which a pause lets finish. */
const PAUSABLE: Action['kind'][] = ['start', 'attempt', 'gate', 'gate_base', 'gate_final'];

/** Decides, acts and records until nothing is left to do. Starting and resuming are the same thing to it. */
export async function runLoop(context: Context): Promise<void> {
  let recovery = new Recovery(context);
  for (let actions = decide(context.state()); actions.length > 0; actions = decide(context.state())) {
    try {
      for (const action of actions) {
        context.signal.throwIfAborted();
        const pause = PAUSABLE.includes(action.kind) ? pauseAt(context.clock.now(), context) : null;
        for (const event of pause === null ? await perform(action, context) : [pause]) context.record(event);
      }
      recovery = new Recovery(context);
    } catch (error) {
      context.signal.throwIfAborted();
      await recovery.after(error);
    }
  }
}

function perform(action: Action, context: Context): Event[] | Promise<Event[]> {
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
      return [{ type: 'task_finished', task: action.task }];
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
    case 'stop':
      return [{ type: 'stopped', stop: action.stop }];
  }
}

function takeTurn({ task, ...turn }: Turn, context: Context): Promise<Event[]> {
  if (task === null) return (turn.step === 'feedback' ? feedback : finalReview)({ ...turn, task }, context);
  return (turn.step === 'review' ? review : work)({ ...turn, task }, context);
}
