import { counted, formatDuration, withCommas } from '../../support/text.js';
import { endOf } from './attempts.js';
import { allWork, findTask, tipOf } from './queries.js';
import { dollars, spendFrom } from './spend.js';
import type { RunState, TaskState } from './state.js';

// What became of the work that `--ahead` began on tasks under review.

/** Its keys are those of `status --json` and the report. */
export interface HeadStarts {
  started: number;
  replayed: number;
  discarded: number;
  thrown_away: { attempts: number; gates: number; duration_ms: number; cost_usd: number | null; tokens: number };
}

export function withHeadStart(tasks: readonly TaskState[], id: string, on: string): TaskState[] {
  const redos = tasks.find(({ plan }) => plan.id === on)?.earlier.length ?? 0;
  const headStart = { on, redos, status: 'open', wasted: { attempts: 0, gates: 0 } } as const;
  return tasks.map((task) =>
    task.plan.id === id && task.work ? { ...task, work: { ...task.work, headStart } } : task,
  );
}

/** Once `id` has finished, the task that builds on it knows whether it must move. */
export function withHeadStartsSettled(state: RunState, id: string): TaskState[] {
  const host = findTask(state, id);
  return state.tasks.map((task) => {
    const { work } = task;
    if (!host?.work || work?.headStart?.status !== 'open') return task;
    if (work.headStart.on !== id || work.headStart.redos !== host.earlier.length) return task;
    const status = tipOf(host.work) === work.start.commit ? 'kept' : 'behind';
    return { ...task, work: { ...work, headStart: { ...work.headStart, status } } };
  });
}

export function headStartsOf({ tasks }: RunState): HeadStarts {
  const works = tasks.flatMap(allWork).flatMap(({ headStart, attempts, gates }) =>
    headStart === null
      ? []
      : {
          status: headStart.status,
          attempts: attempts.slice(0, headStart.wasted.attempts),
          gates: gates.slice(0, headStart.wasted.gates),
        },
  );
  const [attempts, gates] = [works.flatMap((work) => work.attempts), works.flatMap((work) => work.gates)];
  const { costUsd, tokens } = spendFrom(attempts, 0);
  const duration_ms = [...attempts, ...gates].reduce((sum, step) => sum + endOf(step) - Date.parse(step.startedAt), 0);
  return {
    started: works.length,
    replayed: works.filter(({ status }) => status === 'replayed').length,
    discarded: works.filter(({ status }) => status === 'lost').length,
    thrown_away: { attempts: attempts.length, gates: gates.length, duration_ms, cost_usd: costUsd, tokens },
  };
}

/** Null when no task was started ahead. */
export function describeHeadStarts({ started, replayed, discarded, thrown_away: waste }: HeadStarts): string | null {
  if (started === 0) return null;
  const price = waste.cost_usd === null ? `${withCommas(waste.tokens)} tokens` : dollars(waste.cost_usd);
  const cost = [formatDuration(waste.duration_ms), ...(waste.attempts > 0 ? [price] : [])].join(', ');
  const thrown =
    waste.attempts + waste.gates === 0
      ? 'Nothing was thrown away.'
      : `Thrown away: ${counted(waste.attempts, 'attempt')} and ${counted(waste.gates, 'gate')} (${cost}).`;
  return `${counted(started, 'task')} started ahead, ${replayed} replayed and ${discarded} begun again. ${thrown}`;
}
