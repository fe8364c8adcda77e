import { SandboxFault } from '../sandbox/sandbox.js';
import type { Event } from '../state/events.js';
import type { Action } from './actions.js';
import type { Context } from './context.js';
import { decide } from './decide.js';
import { answer } from './steps/answer.js';
import { collect } from './steps/collect.js';
import { commit } from './steps/commit.js';
import { deliver } from './steps/deliver.js';
import { gate } from './steps/gate.js';
import { gateBase } from './steps/gate-base.js';
import { gateFinal } from './steps/gate-final.js';
import { offer } from './steps/offer.js';
import { report } from './steps/report.js';
import { review } from './steps/review.js';
import { start } from './steps/start.js';
import { work } from './steps/work.js';

const MAX_SANDBOX_FAULTS = 3;

/** Decides, acts and records until nothing is left to do. Starting and resuming are the same thing to it. */
export async function runLoop(context: Context): Promise<void> {
  for (let faults = 0, actions = decide(context.state()); actions.length > 0; actions = decide(context.state())) {
    try {
      for (const action of actions) {
        context.signal.throwIfAborted();
        for (const event of await perform(action, context)) context.record(event);
      }
      faults = 0;
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof SandboxFault) || ++faults >= MAX_SANDBOX_FAULTS) throw error;
      await recover(error, faults, context);
    }
  }
}

function perform(action: Action, context: Context): Event[] | Promise<Event[]> {
  switch (action.kind) {
    case 'start':
      return start(action.task, context);
    case 'attempt':
      return action.step === 'review' ? review(action, context) : work(action, context);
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
    case 'stop':
      return [{ type: 'stopped', stop: action.stop }];
  }
}

/** A broken sandbox says nothing about the work, so its step runs again and no limit counts it. */
async function recover(fault: SandboxFault, faults: number, context: Context): Promise<void> {
  const { observer, sandboxes, clock, config, signal } = context;
  observer.warn(fault.message);
  await sandboxes.close();
  const until = clock.now() + config.limits.retryDelay * (faults - 1);
  if (faults > 1) observer.waiting(until, 'the sandbox broke again');
  await clock.waitUntil(until, signal);
}
