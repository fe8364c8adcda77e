import { defaultReviewResult, reviewResultSchema } from '../../agents/results.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome } from '../../core/format/records.js';
import type { ReviewResult } from '../../core/format/results.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { doubtAbout, flawOf, settleReview } from '../../core/policy/review-findings.js';
import { failureOf, triesOf } from '../../core/state/attempts.js';
import { trackedFindings, withStatus } from '../../core/state/finding-status.js';
import { historyOf, lastOwnGate, startedTask } from '../../core/state/queries.js';
import { finalReviewSubject } from '../../core/state/versions.js';
import { writeOwnFile } from '../../git/own-files.js';
import { reviewDocumentPath } from '../../store/places.js';
import { writeReviewDocument } from '../../store/reviews/document.js';
import type { Context } from '../context.js';
import { stackCriteria } from '../prompts/stack-criteria.js';
import { attempt, finished } from './attempt.js';
import { examine } from './gate/examine.js';

/** A reviewer judges the task's last commit. Its files are not taken. */
export async function review(spec: AttemptSpec<string>, context: Context): Promise<Event[]> {
  const { inputs } = context.state();
  const { plan, work, earlier } = startedTask(context.state(), spec.task);
  const exam = lastOwnGate(work)?.isExamDue
    ? examine(spec.task, context).then((events) => events.forEach(context.record))
    : null;
  const isOvertaken = async (): Promise<boolean> => {
    if (exam !== null && lastOwnGate(startedTask(context.state(), spec.task).work)?.isExamDue)
      context.observer.doing("waiting for the gate's extra runs of the tests");
    await exam;
    return startedTask(context.state(), spec.task).work.milestone === 'gate_failed';
  };
  const judging = judge(spec, plan.criteria, context, isOvertaken, async (given) => {
    const asked = withStatus(trackedFindings(work), 'justified', 'rejected').map(({ finding }) => finding);
    const result = settleReview(given, plan.criteria, asked);
    const number = work.reviews.length + 1;
    const before = earlier.flatMap(({ reviews }) => reviews).length;
    const document = reviewDocumentPath(context.config.documentsDir, work.branch, before + number);
    const text = writeReviewDocument(result, { task: plan, number, role: spec.role, language: inputs.language });
    await writeOwnFile(context.repository, document, text);
    return { result, document };
  });
  // Neither may outlive the step. What went wrong in a review that is of no use no longer matters.
  await Promise.allSettled([exam, judging]);
  return (await isOvertaken()) ? judging.catch(() => []) : judging;
}

/** One fresh look at the whole stack, since a later task can undo an earlier one. */
export function finalReview(spec: AttemptSpec, context: Context): Promise<Event[]> {
  const criteria = stackCriteria(context.state());
  return judge(
    spec,
    criteria,
    context,
    async () => false,
    async (given) => ({ result: settleReview(given, criteria, []), document: '' }),
  );
}

export function closeReview(context: Context): Event[] {
  const state = context.state();
  const { role = '', outcome } = state.own.attempts.at(-1) ?? {};
  if (outcome?.kind !== 'reviewed') throw new Error('The stack has not been reviewed.');
  const review = { subject: finalReviewSubject(state), role, criteria: stackCriteria(state), result: outcome.result };
  return [{ type: 'stack_reviewed', review }];
}

async function judge(
  spec: AttemptSpec,
  criteria: readonly string[],
  context: Context,
  isOvertaken: () => Promise<boolean>,
  accept: (given: ReviewResult) => Promise<{ result: ReviewResult; document: string }>,
): Promise<Event[]> {
  const scripted = defaultReviewResult(criteria.length);
  const attempted = await attempt(spec, reviewResultSchema, scripted, context);
  const { reply, toolCalls } = attempted;
  const earlier = triesOf(historyOf(context.state(), spec.task));
  // A script's turn stands for a whole review, with or without a command.
  const hasLooked = 'script' in context.model || toolCalls.worked > 0 || earlier.some((each) => each.toolCalls > 0);
  const wasAskedAgain = earlier.some((each) => failureOf(each)?.cause === 'doubtful_review');
  const outcome = async (): Promise<AttemptOutcome> => {
    if (await isOvertaken())
      return { kind: 'failed', failure: { cause: 'overtaken', message: 'The gate has findings for the agent first.' } };
    if ('failure' in reply) return { kind: 'failed', failure: reply.failure };
    if (reply.result.status === 'escalated') return { kind: 'escalated', result: reply.result };
    const flaw = flawOf(reply.result, criteria, toolCalls);
    if (flaw !== null) return { kind: 'failed', failure: { cause: 'no_result', message: flaw } };
    const doubt = wasAskedAgain ? null : doubtAbout(reply.result, hasLooked);
    if (doubt !== null) return { kind: 'failed', failure: { cause: 'doubtful_review', message: doubt } };
    return { kind: 'reviewed', ...(await accept(reply.result)), ...(hasLooked ? {} : { isUnexamined: true }) };
  };
  return [finished(spec, attempted, await outcome())];
}
