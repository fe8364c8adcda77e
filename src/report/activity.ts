import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { isUnderWay } from '../core/state/attempts.js';
import { allAttempts } from '../core/state/queries.js';
import { oneLine } from '../support/text.js';
import type { RunView } from './view.js';

/** A step that is running now. */
export interface Activity {
  task: string | null;
  step: string;
  role: string | null;
  since: string;
  actions: string[];
}

const BYTES_READ = 200_000;
const ACTIONS_SHOWN = 6;

export async function activitiesOf(root: string, { state, actionsIn }: RunView): Promise<Activity[]> {
  const latest = new Map(allAttempts(state).map((attempt) => [attempt.task, attempt]));
  const running = [...latest.values()].filter((attempt) => isUnderWay(attempt, state));
  const attempts = running.map(async ({ task, step, role, tool, log, startedAt }) => {
    const size = statSync(join(root, log), { throwIfNoEntry: false })?.size ?? 0;
    const end =
      size === 0
        ? ''
        : await text(createReadStream(join(root, log), { start: Math.max(0, size - BYTES_READ), end: size }));
    return {
      task,
      step,
      role,
      since: startedAt,
      actions: actionsIn(end, tool)
        .slice(-ACTIONS_SHOWN)
        .map((action) => oneLine(action, 160)),
    };
  });
  const gates = state.tasks.flatMap(({ plan, work }) => {
    const gate = work?.gates.at(-1);
    return gate && isUnderWay(gate, state)
      ? { task: plan.id, step: 'gate', role: null, since: gate.startedAt, actions: [] }
      : [];
  });
  return [...(await Promise.all(attempts)), ...gates];
}
