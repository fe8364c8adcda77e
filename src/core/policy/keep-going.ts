import type { CheckName } from '../format/findings.js';
import type { Stop } from '../format/records.js';
import { historyOf } from '../state/queries.js';
import type { RunState } from '../state/state.js';
import type { Action } from './actions.js';

const NEED_ONLY_A_YES: CheckName[] = ['protected_area', 'size'];
/** An agent that asks on and on is not helped by its own answers. */
const MAX_QUESTIONS = 3;

/** Under `--keep-going`, a stop that needs only the person's yes is noted for them, and the task goes on. */
export function carriedInstead(action: Action, state: RunState): Action {
  return action.kind === 'stop' && state.mode.keepGoing && needsOnlyYes(action.stop, state)
    ? { kind: 'carry', stop: action.stop }
    : action;
}

function needsOnlyYes({ task, reason, findings }: Stop, state: RunState): boolean {
  if (reason === 'escalated') {
    const outcome = historyOf(state, task).attempts.at(-1)?.outcome;
    const questions = outcome?.kind === 'escalated' ? outcome.result.escalations : [];
    const asked = state.carried.filter((each) => each.task === task && each.reason === reason).length;
    return (
      asked < MAX_QUESTIONS && questions.length > 0 && questions.every(({ recommended }) => recommended.trim() !== '')
    );
  }
  const isAboutFindings = ['protected_area', 'gate_finding'].includes(reason) && findings.length > 0;
  return isAboutFindings && findings.every(({ check, weight }) => weight === 'stop' && NEED_ONLY_A_YES.includes(check));
}
