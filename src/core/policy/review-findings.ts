import type { GateFinding } from '../format/findings.js';
import type { Answer, Ticks } from '../format/records.js';
import type { ReviewFinding, ReviewResult, ReviewVerdict } from '../format/results.js';
import { plainFinding, unmetCriteria } from '../state/final-review.js';
import { refersTo } from '../state/finding-status.js';

/** Why a result that fits its schema still is no review. Null when it is one. */
export function flawOf(
  result: ReviewResult,
  criteria: readonly string[],
  tools: { worked: number; failed: number },
): string | null {
  if (passes(result) && result.findings.length === 0 && tools.failed > 0 && tools.worked === 0) {
    return 'Could not review: every tool call of the reviewer failed, so finding nothing says nothing.';
  }
  const judged = new Set(result.criteria.map(({ number }) => number));
  const missing = criteria.map((_, index) => index + 1).filter((number) => !judged.has(number));
  return missing.length === 0 ? null : `The review left out these criteria: ${missing.join(', ')}.`;
}

/** Why a review is worth asking for once more. Null when it is not. */
export function doubtAbout(result: ReviewResult, hasLooked: boolean): string | null {
  const undecided = result.findings.filter((finding) => finding.options.length > 0 && isUndecided(finding));
  const doubts = [
    ...(hasLooked || !passes(result)
      ? []
      : ['You passed the work without using a tool. Read the code around the change and run it, then judge again.']),
    ...undecided.map(({ title }) => `The finding "${title}" needs exactly one recommended option.`),
  ];
  return doubts.length === 0 ? null : doubts.join('\n');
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
  const findings = [...result.findings, ...unmet, ...rejections];
  const verdict = unmet.length + rejections.length > 0 ? 'request_changes' : result.verdict;
  if (verdict === 'request_changes' && findings.length === 0) {
    findings.push(plainFinding('The reviewer asks for changes', result.summary));
  }
  return { ...result, verdict, rulings, findings: findings.map((finding) => withOneChoice(finding, verdict)) };
}

/** The recommended option, or null when a person must choose. */
export function automaticAnswer(finding: ReviewFinding): Answer | null {
  return finding.needs_human ? null : recommendedAnswer(finding);
}

/** The recommended option, whoever is to choose. Null unless there is exactly one. */
export function recommendedAnswer({ options }: Pick<ReviewFinding, 'options'>): Answer | null {
  const chosen = options.flatMap((option, index) => (option.recommended ? [index] : []));
  return chosen.length === 1 ? { chosen, reply: '', byPerson: false } : null;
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
    // Words may overrule the option, and only an agent can tell.
    const deferred = answer.reply === '' && options.length > 0 && options.every(({ defers }) => defers);
    return [{ finding, choices: options.map(({ text }) => text), reply: answer.reply, deferred }];
  });
}

function rejection({ message, path, line }: GateFinding, reason: string): ReviewFinding {
  const options = [{ text: 'Undo it, and mend what it was hiding', recommended: true, defers: false }];
  return { ...plainFinding(`Not justified: ${message}`, reason), path: path ?? '', line, options };
}

function passes({ verdict }: ReviewResult): boolean {
  return verdict !== 'request_changes';
}

function isUndecided(finding: ReviewFinding): boolean {
  return !finding.needs_human && automaticAnswer(finding) === null;
}

/** Where the reviewer recommends no one option, the finding is deferred if the work passes, and mended if it does not. */
function withOneChoice(finding: ReviewFinding, verdict: ReviewVerdict): ReviewFinding {
  const mend = { text: 'Mend this', recommended: false, defers: false };
  const leave = { text: 'Leave it as it is', recommended: false, defers: true };
  if (finding.options.length === 0) return { ...finding, options: [{ ...mend, recommended: true }, leave] };
  if (!isUndecided(finding)) return finding;
  const defers = verdict !== 'request_changes';
  const fitting = finding.options.filter((option) => option.defers === defers);
  const chosen = fitting.find(({ recommended }) => recommended) ?? fitting[0] ?? (defers ? leave : mend);
  const options = [...new Set([...finding.options, chosen])];
  return { ...finding, options: options.map((option) => ({ ...option, recommended: option === chosen })) };
}
