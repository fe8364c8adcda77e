import type { Event } from '../format/events.js';
import type { Stop } from '../format/records.js';
import { branchOf, startedTask, tipOf, topOfStack } from '../state/queries.js';
import type { RunState } from '../state/state.js';
import type { Action, Bookkeeping } from './actions.js';
import { passedBy } from './independence.js';
import { freeLane } from './lanes.js';

const KINDS: Record<Bookkeeping['kind'], true> = {
  start: true,
  finish: true,
  join: true,
  answer: true,
  stop: true,
  carry: true,
  climb: true,
  split: true,
  add_mend: true,
  give_up: true,
};

export function isBookkeeping(action: Action): action is Bookkeeping {
  return action.kind in KINDS;
}

/** The events of an action that takes no work. They are recorded at once, so that the next decision sees them. */
export function eventsOf(action: Bookkeeping, state: RunState): Event[] {
  switch (action.kind) {
    case 'start': {
      const { task, on } = action;
      const branch = branchOf(state, task);
      const stuck = passedBy(task, state);
      const ahead = stuck.length === 0 ? {} : { aheadOf: stuck };
      const host = on === undefined ? undefined : startedTask(state, on).work;
      const place = host
        ? { start: { branch: host.branch, commit: tipOf(host) }, buildsOn: on }
        : { start: topOfStack(state) };
      return [{ type: 'task_started', task, branch, ...place, lane: freeLane(state), ...ahead }];
    }
    case 'finish':
      return [{ type: 'task_finished', task: action.task }];
    case 'join':
      return [{ type: 'task_joined', task: action.task, next: action.next }];
    case 'answer': {
      const { task, answers, carried } = action;
      return [...(carried === null ? [] : carry(carried)), { type: 'review_answered', task, answers }];
    }
    case 'stop':
      return [{ type: 'stopped', stop: action.stop }];
    case 'carry':
      return carry(action.stop);
    default:
      return [action.event];
  }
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
