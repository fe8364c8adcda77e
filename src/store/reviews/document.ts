import type { RootContent } from 'mdast';
import { toString as textOf } from 'mdast-util-to-string';
import type { Ticks } from '../../core/format/records.js';
import type { ReviewFinding, ReviewResult, ReviewVerdict } from '../../core/format/results.js';
import type { PlanTask } from '../../core/format/tasks.js';
import { automaticAnswer } from '../../core/policy/review-findings.js';
import { type Markdown, readMarkdown, sourceOf, textBetween } from '../../plan/markdown.js';
import { fenced, oneLine, plain } from '../../support/text.js';
import { WORDS, type Words } from './words.js';

export interface ReviewSubject {
  task: PlanTask;
  number: number;
  role: string;
  language: 'en' | 'ja';
}

export const VERDICTS: Record<ReviewVerdict, string> = {
  approve: 'Approve',
  comment: 'Comment',
  request_changes: 'Request Changes',
};

/** The review as Markdown. The options that pilot chooses by itself are ticked already, unless `ticks` differ. */
export function writeReviewDocument(
  result: ReviewResult,
  { task, number, role, language }: ReviewSubject,
  ticks: readonly Ticks[] = [],
): string {
  const words = WORDS[language];
  const criteria = result.criteria.map(
    ({ number, met, evidence }) =>
      `- ${number}. **${met ? words.met : words.unmet}**: ${inline(task.criteria[number - 1] ?? '')} (${inline(evidence)})`,
  );
  const checks = result.protected_checks.map(
    ({ area, point, result, detail }) => `- **${result}**: ${inline(`${area}: ${point} (${detail})`)}`,
  );
  const rulings = result.rulings.map(
    ({ finding, accepted, reason }) =>
      `- ${inline(finding)} **${accepted ? words.accepted : words.rejected}**: ${inline(reason)}`,
  );
  const blocks = [
    `# ${words.review} ${number} (${role}): ${task.id} ${inline(task.title)}`,
    `## ${words.criteria}`,
    criteria.join('\n'),
    ...(checks.length > 0 ? [`## ${words.protectedAreas}`, checks.join('\n')] : []),
    ...(rulings.length > 0 ? [`## ${words.rulings}`, rulings.join('\n')] : []),
    `## ${words.findings}`,
    ...(result.findings.length > 0
      ? result.findings.flatMap((each, index) => findingBlocks(each, ticks[index], words))
      : [words.none]),
    `## ${words.overall}`,
    `**${words.verdict}**: ${VERDICTS[result.verdict]}`,
    quoted(result.summary),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** What is ticked and written under each finding, in the document's order. */
export function readReviewTicks(saved: string, file?: string): Ticks[] {
  const markdown = readMarkdown(saved, file);
  const findings: { chosen: number[]; reply: RootContent[] }[] = [];
  let part: 'options' | 'reply' | null = null;
  for (const node of markdown.tree.children) {
    const current = findings.at(-1);
    if (hasLabel(node, 'options')) {
      findings.push({ chosen: [], reply: [] });
      part = 'options';
    } else if ((node.type === 'heading' && sourceOf(markdown, node).startsWith('##')) || current === undefined) {
      part = null;
    } else if (part === 'options' && node.type === 'list') {
      current.chosen = node.children.flatMap((item, index) => (TICKED.test(textOf(item)) ? [index] : []));
    } else if (hasLabel(node, 'answer') || part === 'reply') {
      current.reply.push(node);
      part = 'reply';
    }
  }
  return findings.map(({ chosen, reply }) => ({ chosen, reply: asTyped(reply, markdown) }));
}

/** The person's words are not Markdown: `__init__.py` names a file. */
function asTyped(nodes: readonly RootContent[], markdown: Markdown): string {
  const [first, block, last] = [nodes[0], nodes[1], nodes.at(-1)];
  if (first?.position === undefined || last?.position === undefined) return '';
  const isBare = sourceOf(markdown, first).replace(LABEL, '') === '';
  if (isBare && block === last && block?.type === 'code' && block.lang === VERBATIM) return block.value;
  return textBetween(markdown, first.position.start.line, last.position.end.line).replace(LABEL, '').trim();
}

const LABEL = /^[^:：]+(?:(?<=[*_])[:：]|[:：](?:\*\*|__)?)\s*/;
/** The language of the block in which pilot writes words that could otherwise pass for a part of the document. */
const VERBATIM = 'text';
const TICKED = /^[[［]\s*[xｘ]\s*[\]］]/i;

function hasLabel(node: RootContent, label: 'options' | 'answer'): boolean {
  const name = /^([^:：]+)[:：]/.exec(textOf(node))?.[1];
  return ['paragraph', 'heading'].includes(node.type) && Object.values(WORDS).some((words) => words[label] === name);
}

function findingBlocks(finding: ReviewFinding, ticks: Ticks | undefined, words: Words): string[] {
  const automatic = automaticAnswer(finding);
  const place = finding.path === '' ? '' : `${finding.path}${finding.line === null ? '' : `:${finding.line}`}: `;
  const options = finding.options.map(({ text, recommended, defers }, index) => {
    const box = (ticks ?? automatic)?.chosen.includes(index) ? '[x]' : '[ ]';
    const choice = defers ? `${words.defer} (${inline(text).replace(/[()]/g, '')})` : inline(text);
    return `- ${box} ${choice}${recommended ? ` (${words.recommended})` : ''}`;
  });
  return [
    `### ${inline(place + finding.title)}`,
    `**${words.category}**: ${automatic === null ? words.needsPerson : words.automatic}`,
    ...(finding.repeats ? [words.repeated] : []),
    quoted(finding.detail),
    `**${words.options}**:`,
    options.join('\n'),
    ...(automatic === null || ticks?.reply ? [`**${words.answer}**:`] : []),
    ...(ticks?.reply ? [fenced(ticks.reply, VERBATIM)] : []),
  ];
}

// A reviewer's words stay inside one line or one quote, where they cannot forge a tick or hide the rest.
function inline(text: string): string {
  return withoutHtml(oneLine(text));
}

function quoted(text: string): string {
  return withoutHtml(plain(text)).trim().replace(/^/gm, '> ');
}

function withoutHtml(text: string): string {
  return text.replace(/`[^`\n]*`|<|!(?=\[)/g, (match) => (match.length === 1 ? `\\${match}` : match));
}
