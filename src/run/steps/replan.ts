import { defaultWorkResult, MAX_PARTS, replanResultSchema } from '../../agents/results.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome } from '../../core/format/records.js';
import type { ReplanResult } from '../../core/format/results.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { oneLine } from '../../support/text.js';
import type { Context } from '../context.js';
import { attempt, finished } from './attempt.js';

/** The designer looks at a stuck task. It may split that, and name later tasks that can do without it. */
export async function replan(spec: AttemptSpec<string>, context: Context): Promise<Event[]> {
  const attempted = await attempt(
    spec,
    replanResultSchema,
    { ...defaultWorkResult(), split: [], independent: [] },
    context,
  );
  const { reply } = attempted;
  return [
    finished(spec, attempted, 'failure' in reply ? { kind: 'failed', failure: reply.failure } : accept(reply.result)),
  ];
}

/** A designer that escalates has still judged the later tasks, and its question goes into the task's stop. */
function accept(result: ReplanResult): AttemptOutcome {
  const split = (result.status === 'escalated' ? [] : result.split).map(({ title, details }) => ({
    title: oneLine(title, 200),
    details: details.map((detail) => oneLine(detail, 2000)).filter(Boolean),
  }));
  if (split.length <= MAX_PARTS && split.every(({ title }) => title !== ''))
    return { kind: 'replanned', result: { ...result, split, independent: result.independent.map((id) => id.trim()) } };
  const message = `Split it into at most ${MAX_PARTS} tasks, and give each a title.`;
  return { kind: 'failed', failure: { cause: 'no_result', message } };
}
