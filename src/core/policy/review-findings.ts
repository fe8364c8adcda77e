import type { GateFinding } from '../format/findings.js';
import type { Answer, Ticks } from '../format/records.js';
import type { ReviewFinding, ReviewResult } from '../format/results.js';
import { plainFinding, unmetCriteria } from '../state/final-review.js';
import { refersTo } from '../state/finding-status.js';

/** Why a result that fits its schema still is no review. Null when it is one. */
export function flawOf(
  result: ReviewResult,
  criteria: readonly string[],
  tools: { worked: number; failed: number },
): string | null {
  const foundNothing = result.findings.length === 0 && result.verdict !== 'request_changes';
  if (foundNothing && tools.failed > 0 && tools.worked === 0) {
    return 'Could not review: every tool call of the reviewer failed, so finding nothing says nothing.';
  }
  const judged = new Set(result.criteria.map(({ number }) => number));
  const missing = criteria.map((_, index) => index + 1).filter((number) => !judged.has(number));
  return missing.length === 0 ? null : `The review left out these criteria: ${missing.join(', ')}.`;
}

/**
 * An unmet criterion or a rejected justification forces a request for changes, and every objection becomes a finding
 * that can be acted on. Only rulings on the `asked` findings count, so none can be given in advance.
 */
export function settleReview(
  result: ReviewResult,
  criteria: readonly string[],
  asked: readonly GateFinding[],
): ReviewResult {
  const rulings = result.rulings.filter((ruling) => asked.some((finding) => refersTo(ruling, finding)));
  const rejections = asked.flatMap((finding) => {
    const ruling = rulings.findLast((each) => refersTo(each, finding));
    return ruling === undefined || ruling.accepted ? [] : rejection(finding, ruling.reason);
  });
  const unmet = unmetCriteria(result, criteria);
  const findings = [...(result.findings.length > 0 ? result.findings : unmet), ...rejections];
  const verdict = unmet.length + rejections.length > 0 ? 'request_changes' : result.verdict;
  if (verdict === 'request_changes' && findings.length === 0) {
    findings.push(plainFinding('The reviewer asks for changes', result.summary));
  }
  return { ...result, verdict, rulings, findings: findings.map(withOptions) };
}

/** The recommended option, or null when a person must choose. */
export function automaticAnswer(finding: ReviewFinding): Answer | null {
  const chosen = finding.options.flatMap((option, index) => (option.recommended ? [index] : []));
  return finding.needs_human || finding.repeats || chosen.length !== 1 ? null : { chosen, reply: '', byPerson: false };
}

/** For each finding the person's tick if there is one, else the recommended option where that may do, else null. */
export function answersTo(findings: readonly ReviewFinding[], ticks: readonly Ticks[]): (Answer | null)[] {
  return findings.map((finding, index) => {
    const automatic = automaticAnswer(finding);
    const chosen = ticks[index]?.chosen.filter((position) => position < finding.options.length) ?? [];
    const reply = ticks[index]?.reply ?? '';
    const isUntouched = reply === '' && (chosen.length === 0 || chosen.join() === automatic?.chosen.join());
    return isUntouched ? automatic : { chosen, reply, byPerson: true };
  });
}

export interface AnsweredFinding {
  finding: ReviewFinding;
  /** The texts of the chosen options. */
  choices: string[];
  reply: string;
  deferred: boolean;
}

export function answeredFindings(review: { result: ReviewResult; answers: Answer[] | null }): AnsweredFinding[] {
  return review.result.findings.flatMap((finding, index) => {
    const answer = review.answers?.[index];
    if (answer === undefined) return [];
    const options = finding.options.filter((_, position) => answer.chosen.includes(position));
    const deferred = options.length > 0 && options.every(({ defers }) => defers);
    return [{ finding, choices: options.map(({ text }) => text), reply: answer.reply, deferred }];
  });
}

function rejection({ message, path, line }: GateFinding, reason: string): ReviewFinding {
  const options = [{ text: 'Undo it, and mend what it was hiding', recommended: true, defers: false }];
  return { ...plainFinding(`Not justified: ${message}`, reason), path: path ?? '', line, options };
}

function withOptions(finding: ReviewFinding): ReviewFinding {
  if (finding.options.length > 0) return finding;
  const options = [
    { text: 'Mend this', recommended: true, defers: false },
    { text: 'Leave it as it is', recommended: false, defers: true },
  ];
  return { ...finding, options };
}
