import { recommendedAnswer } from '../core/policy/review-findings.js';
import { BOX } from '../plan/box.js';
import type { WrittenFinding, WrittenOption } from './review-document.js';

export type Standing =
  { kind: 'answered'; chosen: WrittenOption[] } | { kind: 'pending' } | { kind: 'invalid'; reason: string };

/** Ticks are the answer. Without any, the recommended option is, unless a person must choose. */
export function standingOf(finding: WrittenFinding): Standing {
  const ticked = finding.options.filter((option) => option.ticked);
  return ticked.length > 0 ? { kind: 'answered', chosen: ticked } : standingUnticked(finding);
}

/** Whether a reviewer ticked what is not theirs to choose. */
export function isPreAnswered(finding: WrittenFinding): boolean {
  const standing = standingUnticked(finding);
  const allowed = standing.kind === 'answered' ? standing.chosen : [];
  return finding.options.some((option) => option.ticked && !allowed.includes(option));
}

/** Changes the marks in these options' boxes and no other character. */
export function withChosenTicked(saved: string, chosen: readonly WrittenOption[]): string {
  const lines = new Set(chosen.filter(({ ticked }) => !ticked).map(({ line }) => line));
  return saved
    .split(/(?<=\n|\r(?!\n))/)
    .map((line, index) => (lines.has(index + 1) ? line.replace(BOX, (box) => `${box[0]}x${box[2]}`) : line))
    .join('');
}

function standingUnticked({ category, isProposal, options }: WrittenFinding): Standing {
  if (options.length === 0) return { kind: 'invalid', reason: 'has no list of options' };
  if (isProposal || category === 'needsPerson') return { kind: 'pending' };
  if (category === null) return { kind: 'invalid', reason: 'has no known category' };
  const answer = recommendedAnswer({ options });
  if (answer === null) return { kind: 'invalid', reason: 'must have exactly one recommended option' };
  return { kind: 'answered', chosen: options.filter((_, index) => answer.chosen.includes(index)) };
}
