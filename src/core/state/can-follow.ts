import type { Entry } from '../format/events.js';
import type { RunState } from './state.js';

/** False for an event that pilot never writes in this state. That is all that shows a gap in a journal of format 1. */
export function canFollow(state: RunState | null, entry: Entry): boolean {
  if (state === null || entry.type === 'run_started') return state === null && entry.type === 'run_started';
  const task = 'task' in entry ? entry.task : null;
  const work = state.tasks.find(({ plan }) => plan.id === task)?.work;
  switch (entry.type) {
    case 'attempt_started':
      return task === null || Boolean(work);
    case 'conversation_known':
    case 'attempt_finished':
      return (task === null ? state.own : work)?.attempts.at(-1)?.outcome === null;
    case 'gate_started':
      return Boolean(work?.pin);
    case 'gate_finished':
      return work?.gates.at(-1)?.result === null;
    case 'committed':
      return work?.gates.at(-1)?.result?.passed === true;
    case 'task_finished':
      return Boolean(work?.commits.length && work.reviews.length);
    case 'task_delivered':
      return Boolean(work?.finishedAt);
    default:
      return true;
  }
}
