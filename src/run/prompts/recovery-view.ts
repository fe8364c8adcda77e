import { tasksBehind } from '../../core/policy/independence.js';
import { canSplit } from '../../core/policy/ladder.js';
import { blocks } from '../../core/state/command-results.js';
import { blocking, placeOf, trackedFindings } from '../../core/state/finding-status.js';
import { isOpen, type StartedTask } from '../../core/state/queries.js';
import type { RunState, TaskWork } from '../../core/state/state.js';
import { oneLine } from '../../support/text.js';
import { runView } from './gate-view.js';

const TRIES_SHOWN = 4;
const TASKS_SHOWN = 100;

/** The tries that led to the task's rungs since its work last stood, and how each ended. */
export function triesView(work: TaskWork, logs: ReadonlyMap<string, string>): object[] {
  const rungs = work.rungs.slice(work.fallBackTo.rungs);
  const tries = rungs.flatMap((rung, index) => {
    const attempts = work.attempts.slice(rungs[index - 1]?.attempts ?? work.fallBackTo.attempts, rung.attempts);
    const said = attempts.flatMap(({ step, role, outcome }) =>
      outcome?.kind === 'worked' ? { step, role, summary: oneLine(outcome.result.summary, 1500) } : [],
    );
    const { commands = [], findings = [] } = work.gates[rung.gates - 1]?.result ?? {};
    return {
      number: index + 1,
      said,
      failed: commands.filter(blocks).map((run) => runView(run, logs)),
      findings: blocking(trackedFindings(work, findings)).map(({ finding }) =>
        oneLine(`${finding.check} ${placeOf(finding)}: ${finding.message}`),
      ),
    };
  });
  return tries.slice(-TRIES_SHOWN);
}

export function replanView(task: StartedTask, state: RunState): object {
  const waiting = tasksBehind(task.plan.id, state).filter(isOpen).slice(0, TASKS_SHOWN);
  return {
    failsGate: task.work.milestone === 'gate_failed',
    canSplit: canSplit(task, state),
    waiting: waiting.map(({ plan: { id, text, needs = [] } }) => ({
      id,
      text: oneLine(text, 600),
      needs: needs.join(', '),
    })),
  };
}
