import { type Action, taskOf, type Work } from '../../core/policy/actions.js';
import { freeLane } from '../../core/policy/lanes.js';
import { type SandboxFailure, waitAfter } from '../../core/policy/retry.js';
import { SandboxFault, SandboxOutage } from '../../sandbox/sandbox.js';
import type { Context } from '../context.js';
import { runLoop, type StepResult } from './loop.js';
import { perform } from './perform.js';

/** Runs the loop with the real steps, each in its task's lane. */
export function drive(context: Context, isWanted?: (action: Action) => boolean): Promise<void> {
  const failures = new Map<string | null, SandboxFailure[]>();
  const inLane = async (action: Work, signal: AbortSignal): Promise<StepResult> => {
    const task = taskOf(action);
    const own = { ...inLaneOf(task, context), signal };
    try {
      const result = await perform(action, own);
      failures.delete(task);
      return result;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof SandboxFault)) throw error;
      failures.set(task, [...(failures.get(task) ?? []), error instanceof SandboxOutage ? 'outage' : 'fault']);
      return recover(error, failures.get(task) ?? [], own);
    }
  };
  return runLoop({ ...context, perform: inLane }, isWanted);
}

async function recover(
  error: SandboxFault,
  failures: readonly SandboxFailure[],
  context: Context,
): Promise<StepResult> {
  const { observer, sandboxes, clock } = context;
  const wait = waitAfter(failures, context.state().inputs.rules);
  if (wait === null) throw error;
  const isOutage = failures.at(-1) === 'outage';
  if (!isOutage || failures.at(-2) !== 'outage') observer.warn(error.message);
  observer.doing(isOutage ? 'waiting for the engine to come back' : 'starting the sandbox again');
  await sandboxes.closeLane();
  return { notBefore: clock.now() + wait };
}

function inLaneOf(task: string | null, context: Context): Context {
  const { observer, sandboxes } = context;
  const state = context.state();
  const lane = state.tasks.find(({ plan }) => plan.id === task)?.work?.lane ?? freeLane(state);
  return { ...context, sandboxes: sandboxes.inLane(lane), observer: observer.about(task) };
}
