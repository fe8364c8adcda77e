import type { Event } from '../../format/events.js';
import type { ReportVerdict } from '../../format/records.js';
import type { MessageOf } from '../../format/replies.js';
import { findTask, isOpen, openCarried } from '../../state/queries.js';
import type { RunState } from '../../state/state.js';
import { complaintsOf, lastReport, standingReport, verdictOn } from '../../state/versions.js';
import type { Effect } from './at-stops.js';

type Item = ReportVerdict['items'][number];

/** A verdict is taken once it is complete, or once other work has overtaken its report. */
export function takeVerdict({ kind: _, ...verdict }: MessageOf<'verdict'>, state: RunState): Effect {
  const { version, items } = verdict;
  const isLatest = lastReport(state)?.version === version;
  if (!isLatest || verdictOn(state, version) !== undefined) return `Report ${version} no longer waits for a verdict.`;
  if (standingReport(state) === undefined || state.restackRequests.length > 0) return besideOtherWork(verdict, state);
  if (items.some(({ status }) => status === '')) return `Some items of report ${version} have no answer yet.`;
  if (asksForWork(verdict)) return [{ type: 'verdict_taken', verdict: { ...verdict, outcome: 'feedback' } }];
  if (openCarried(state).length > 0) return 'What the run went past still needs your yes.';
  return [{ type: 'verdict_taken', verdict: { ...verdict, outcome: 'verified' } }];
}

/** A complaint about a task that is redone goes to its agent, and the rest to the designer, unless the person has written tasks. */
function besideOtherWork(given: Omit<ReportVerdict, 'outcome'>, state: RunState): Event[] {
  const fates = given.items.map((item) => ({ item, ...fateOf(item, state) }));
  const verdict = {
    ...given,
    items: fates.map(({ item, kind }) => (kind === null ? item : { ...item, isGivenUp: true })),
  };
  const notes = fates.flatMap(({ item, kind, task }): Event[] =>
    kind === 'redo' && item.status === 'ng'
      ? [
          {
            type: 'note_left',
            task,
            note: [`I tried the earlier work, and this failed: ${item.title}`, item.comment].join('\n').trimEnd(),
          },
        ]
      : [],
  );
  const hasOwnTasks = state.tasks.some((task) => isOpen(task) && !task.isReopened);
  const outcome = asksForWork(verdict) && !hasOwnTasks ? 'feedback' : 'more_work';
  return [...notes, { type: 'verdict_taken', verdict: { ...verdict, outcome } }];
}

/** Whether the task behind an item is being redone or dropped. A part shares the fate of the task that was split. */
function fateOf({ id }: Item, state: RunState): { task: string; kind: 'redo' | 'drop' | null } {
  const own = findTask(state, /^task\/(.+)\/\d+$/.exec(id)?.[1] ?? null);
  const whole = findTask(state, own?.origin?.kind === 'part' ? own.origin.of : null);
  for (const { plan, work, dropped, isReopened, parts } of [whole ?? [], own ?? []].flat()) {
    const asked = state.restackRequests.find(({ task, kind }) => task === plan.id && kind !== 'amend')?.kind;
    if (asked === 'drop' || dropped) return { task: plan.id, kind: 'drop' };
    if (asked === 'redo' || (isReopened && work === null && parts.length === 0)) return { task: plan.id, kind: 'redo' };
  }
  return { task: '', kind: null };
}

function asksForWork(verdict: Pick<ReportVerdict, 'items' | 'comment'>): boolean {
  return complaintsOf(verdict).length > 0 || verdict.comment.trim() !== '';
}
