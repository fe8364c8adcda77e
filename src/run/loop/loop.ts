import PQueue from 'p-queue';
import { type Action, taskOf } from '../../core/policy/actions.js';
import { decide } from '../../core/policy/decide.js';
import { freeLane } from '../../core/policy/lanes.js';
import type { Context } from '../context.js';
import { pauseAt } from './pause.js';
import { perform } from './perform.js';
import { Recovery } from './recovery.js';

/** The rest is bookkeeping, which a pause lets finish. */
const PAUSABLE: Action['kind'][] = ['start', 'attempt', 'gate', 'gate_base', 'gate_final', 'replay'];

/**
 * Decides, acts and records until nothing is left to do. Starting and resuming are the same thing to it. An action is
 * begun only in the instant of its decision, since one that waited might no longer be called for.
 */
export async function runLoop(
  outer: Context,
  isWanted: (action: Action) => boolean = (): boolean => true,
): Promise<void> {
  const failure = new AbortController();
  const context = { ...outer, signal: AbortSignal.any([outer.signal, failure.signal]) };
  const lanes = new PQueue({ concurrency: context.state().mode.jobs });
  const busy = new Set<string | null>();
  const recoveries = new Map<string | null, Recovery>();

  const run = async (action: Action): Promise<void> => {
    const task = taskOf(action);
    const own = inLaneOf(task, context);
    try {
      const pause = PAUSABLE.includes(action.kind) ? pauseAt(context.clock.now(), context) : null;
      for (const event of pause === null ? await perform(action, own) : [pause]) context.record(event);
      recoveries.delete(task);
    } catch (error) {
      context.signal.throwIfAborted();
      const recovery = recoveries.get(task) ?? new Recovery();
      recoveries.set(task, recovery);
      await recovery.after(error, own);
    }
  };
  const nextAction = (): Action | undefined =>
    context.signal.aborted || busy.has(null) || lanes.pending >= lanes.concurrency
      ? undefined
      : decide(context.state()).find(
          (action) => isWanted(action) && !busy.has(taskOf(action)) && (taskOf(action) !== null || busy.size === 0),
        );

  for (;;) {
    for (let action = nextAction(); action !== undefined; action = nextAction()) {
      const begun = action;
      busy.add(taskOf(begun));
      void lanes.add(() =>
        run(begun)
          .catch((error) => failure.abort(error))
          .finally(() => busy.delete(taskOf(begun))),
      );
    }
    if (lanes.pending === 0) break;
    await new Promise((resolve) => lanes.once('next', resolve));
  }
  context.signal.throwIfAborted();
}

function inLaneOf(task: string | null, context: Context): Context {
  const { observer, sandboxes } = context;
  const state = context.state();
  const lane = state.tasks.find(({ plan }) => plan.id === task)?.work?.lane ?? freeLane(state);
  return { ...context, sandboxes: sandboxes.inLane(lane), observer: observer.about(task) };
}
