import { remedyFor } from '../../core/policy/final-mend.js';
import { type AnsweredFinding, answeredFindings } from '../../core/policy/review-findings.js';
import { placeOf } from '../../core/state/finding-status.js';
import { type StartedTask, tipOf } from '../../core/state/queries.js';
import type { TaskWork } from '../../core/state/state.js';
import { oneLine } from '../../support/text.js';
import type { Context } from '../context.js';
import { diffView } from './diff-view.js';

const FIX_DIFF_BYTES_SHOWN = 50_000;

/** What the reviews found, and what is to be mended now. For a mend, that is what the final review found. */
export function reviewsView(
  { work: { reviews, commits, attempts, fallBackTo }, origin }: StartedTask,
  role: string,
): object {
  const last = reviews.at(-1);
  const ofMend = (origin?.kind === 'mend' ? origin.findings : []).map((finding) => ({
    finding,
    choices: [remedyFor(finding) ?? ''],
    reply: '',
    deferred: false,
  }));
  const isDue =
    last?.commit === commits.at(-1) || attempts.slice(fallBackTo.attempts).some(({ step }) => step === 'fix');
  const chosen = last === undefined ? ofMend : isDue ? answeredFindings(last) : [];
  return {
    earlierFindings: reviews.flatMap(answeredFindings).map(findingView),
    fixes: chosen.filter(({ deferred }) => !deferred).map(findingView),
    isOwnReview: last?.role === role,
    declined: last?.unmade?.why === 'declined' ? oneLine(last.unmade.reason, 3000) : '',
  };
}

/** The task's whole diff, and for a later review also what has changed since the one before. */
export async function changeView(work: TaskWork, context: Context): Promise<object> {
  const seen = work.reviews.at(-1)?.commit ?? '';
  const hasFix = work.commits.slice(0, -1).includes(seen);
  const [whole, fix] = await Promise.all([
    diffView(work.start.commit, tipOf(work), context),
    hasFix ? diffView(seen, tipOf(work), context, FIX_DIFF_BYTES_SHOWN) : null,
  ]);
  return { ...whole, sinceReview: fix && { ...fix, commit: seen } };
}

function findingView({ finding: { title, detail, path, line, repeats }, ...answer }: AnsweredFinding): object {
  return { title: oneLine(title), detail, repeats, place: placeOf({ path, line }), ...answer };
}
