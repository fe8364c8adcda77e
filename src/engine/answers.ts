import type { Config } from '../config/config.js';
import { checklistOf, unanswered } from '../report/checklist.js';
import { readReplies, readVerification } from '../report/stored.js';
import type { Event } from '../state/events.js';
import type { RunState } from '../state/state.js';
import { standingReport, verdictOn } from '../state/versions.js';

// What the person said in the report, as events.

/** Their answers to the agents' open questions. */
export async function repliedNotes(root: string, state: RunState): Promise<Event[]> {
  const replies = await readReplies(root, state);
  return state.stops.flatMap(({ task, clearedAt }, index): Event[] => {
    const note = replies[`note:${index}`]?.trim();
    return clearedAt === null && note ? [{ type: 'note_left', task, note }] : [];
  });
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
  const outcome = isOvertaken ? 'more_work' : hasFeedback ? 'feedback' : 'verified';
  return [{ type: 'verdict_taken', verdict: { version, items, comment: answers.comment, outcome } }];
}
