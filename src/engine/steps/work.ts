import { defaultWorkResult, workResultSchema } from '../../agents/results.js';
import { UnusableTree } from '../../hub/bundles.js';
import type { Event } from '../../state/events.js';
import type { Outcome, Pin } from '../../state/records.js';
import type { AttemptAction } from '../actions.js';
import { attempt } from '../attempt.js';
import type { Context } from '../context.js';
import { pinTree } from '../pins.js';

/** `implement`, `rework` and `fix`: an agent changes files, and pilot takes them however the attempt ended. */
export async function work(action: AttemptAction, context: Context): Promise<Event[]> {
  const { task } = action;
  const { reply, spend, clone, commit } = await attempt(action, workResultSchema, defaultWorkResult(), context);
  let outcome: Outcome =
    'failure' in reply
      ? { kind: 'failed', failure: reply.failure }
      : { kind: reply.result.status === 'completed' ? 'worked' : 'escalated', result: reply.result };
  let pin: Pin | null = null;
  try {
    context.observer.doing('taking the files');
    pin = await pinTree(task, await clone.takeTree(commit), context);
  } catch (error) {
    if (!(error instanceof UnusableTree)) throw error;
    if (outcome.kind === 'worked') outcome = { kind: 'failed', failure: { cause: 'other', message: error.message } };
  }
  return [{ type: 'attempt_finished', task, outcome, pin, spend }];
}
