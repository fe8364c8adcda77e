import type { Config } from '../../config/config.js';
import type { Event } from '../../core/format/events.js';
import { openCarried, stackOf } from '../../core/state/queries.js';
import type { RunState } from '../../core/state/state.js';
import { standingReport, verdictOn } from '../../core/state/versions.js';
import { checklistOf, unanswered } from '../../report/checklist.js';
import { readReplies, readVerification } from '../../store/page-answers.js';
import type { RestackRequest } from './restack.js';

// What the person said in the report, as events.

/** Their answers to the agents' open questions. */
export async function repliedNotes(root: string, state: RunState): Promise<Event[]> {
  const replies = await readReplies(root, state);
  return state.stops.flatMap(({ task, clearedAt }, index): Event[] => {
    const note = replies[`note:${index}`]?.trim();
    return clearedAt === null && note ? [{ type: 'note_left', task, note }] : [];
  });
}

/** The tasks that they chose to redo or drop. A choice names the work that it saw, so it is granted only once. */
export async function requestedRedosAndDrops(
  root: string,
  state: RunState,
): Promise<Required<Pick<RestackRequest, 'dropped' | 'redone'>>> {
  const replies = await readReplies(root, state);
  const fates = stackOf(state).map(({ plan: { id }, earlier }) => ({
    task: id,
    fate: replies[`fate:${id}:${earlier.length}`],
    note: replies[`why:${id}:${earlier.length}`]?.trim() ?? '',
  }));
  return {
    dropped: fates.filter(({ fate }) => fate === 'drop').map(({ task }) => task),
    redone: fates.filter(({ fate }) => fate === 'redo').map(({ task, note }) => ({ task, note })),
  };
}

/** Their verdict on the report that stood in `before`, once it is complete or other work has overtaken it. */
export async function takeVerdict(root: string, config: Config, before: RunState, state: RunState): Promise<Event[]> {
  const version = standingReport(before)?.version;
  if (version === undefined || verdictOn(before, version) !== undefined) return [];
  const answers = await readVerification(root, config, before, version);
  if (answers === null) return [];
  const checklist = checklistOf(before, config, version);
  const isOvertaken = standingReport(state) === undefined;
  if (!isOvertaken && unanswered(checklist, answers).length > 0) return [];

  const items = checklist.map(({ id, number, title, subject, confirmed }) => {
    const { status = '', comment = '' } = answers.items[id] ?? {};
    return { id, number, title, subject, status: status === '' && confirmed ? 'ok' : status, comment } as const;
  });
  const hasFeedback = items.some(({ status }) => status === 'ng') || answers.comment.trim() !== '';
  if (!isOvertaken && !hasFeedback && openCarried(state).length > 0) return [];
  const outcome = isOvertaken ? 'more_work' : hasFeedback ? 'feedback' : 'verified';
  return [{ type: 'verdict_taken', verdict: { version, items, comment: answers.comment, outcome } }];
}
