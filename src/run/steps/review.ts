import { defaultReviewResult, reviewResultSchema } from '../../agents/results.js';
import type { ToolCalls } from '../../agents/run-agent.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome } from '../../core/format/records.js';
import type { ReviewResult } from '../../core/format/results.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { flawOf, settleReview } from '../../core/policy/review-findings.js';
import { trackedFindings, withStatus } from '../../core/state/finding-status.js';
import { startedTask } from '../../core/state/queries.js';
import { reviewDocumentPath } from '../../store/places.js';
import { writeReviewDocument } from '../../store/reviews/document.js';
import type { Context } from '../context.js';
import { attempt } from './attempt.js';

/** A reviewer judges the task's last commit. Its files are not taken. */
export async function review(spec: AttemptSpec<string>, context: Context): Promise<Event[]> {
  const { task } = spec;
  const scripted = defaultReviewResult(startedTask(context.state(), task).plan.criteria.length);
  const { reply, spend, toolCalls } = await attempt(spec, reviewResultSchema, scripted, context);
  const outcome: AttemptOutcome =
    'failure' in reply
      ? { kind: 'failed', failure: reply.failure }
      : await accept(reply.result, toolCalls, spec, context);
  return [{ type: 'attempt_finished', id: spec.id, task, outcome, pin: null, spend }];
}

async function accept(
  given: ReviewResult,
  toolCalls: ToolCalls,
  { task, role }: AttemptSpec<string>,
  context: Context,
): Promise<AttemptOutcome> {
  const state = context.state();
  const { plan, work, earlier } = startedTask(state, task);
  if (given.status === 'escalated') return { kind: 'escalated', result: given };
  const flaw = flawOf(given, plan.criteria, toolCalls);
  if (flaw !== null) return { kind: 'failed', failure: { cause: 'no_result', message: flaw } };

  const asked = withStatus(trackedFindings(work), 'justified', 'rejected').map(({ finding }) => finding);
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
