import { defaultReviewResult, type ReviewResult, reviewResultSchema } from '../../agents/results.js';
import type { ToolCalls } from '../../agents/run-agent.js';
import { casesOf, withStanding } from '../../gate/standing.js';
import { writeReviewDocument } from '../../review/document.js';
import { flawOf, settleReview } from '../../review/findings.js';
import type { Event } from '../../state/events.js';
import { reviewDocumentPath } from '../../state/places.js';
import { startedTask } from '../../state/queries.js';
import type { Outcome } from '../../state/records.js';
import type { Turn } from '../actions.js';
import { attempt } from '../attempt.js';
import type { Context } from '../context.js';

/** A reviewer judges the task's last commit. Its files are not taken. */
export async function review(turn: Turn<string>, context: Context): Promise<Event[]> {
  const { task } = turn;
  const scripted = defaultReviewResult(startedTask(context.state(), task).plan.criteria.length);
  const { reply, spend, toolCalls } = await attempt(turn, reviewResultSchema, scripted, context);
  const outcome: Outcome =
    'failure' in reply
      ? { kind: 'failed', failure: reply.failure }
      : await accept(reply.result, toolCalls, turn, context);
  return [{ type: 'attempt_finished', task, outcome, pin: null, spend }];
}

async function accept(
  given: ReviewResult,
  toolCalls: ToolCalls,
  { task, role }: Turn<string>,
  context: Context,
): Promise<Outcome> {
  const state = context.state();
  const { plan, work, earlier } = startedTask(state, task);
  if (given.status === 'escalated') return { kind: 'escalated', result: given };
  const flaw = flawOf(given, plan.criteria, toolCalls);
  if (flaw !== null) return { kind: 'failed', failure: { cause: 'no_result', message: flaw } };

  const asked = withStanding(casesOf(work), 'justified', 'rejected').map(({ finding }) => finding);
  const result = settleReview(given, plan.criteria, asked);
  const number = work.reviews.length + 1;
  const document = reviewDocumentPath(
    context.config.documentsDir,
    work.branch,
    number + earlier.flatMap(({ reviews }) => reviews).length,
  );
  const text = writeReviewDocument(result, { task: plan, number, role, language: state.inputs.language });
  await context.repository.writeOwnFile(document, text);
  return { kind: 'reviewed', result, document };
}
