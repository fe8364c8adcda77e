import type { RootContent } from 'mdast';
import { toString as plainText } from 'mdast-util-to-string';
import { ANY_BOX } from '../box.js';
import { headingText, type Markdown, spanOf } from '../markdown.js';

/** A heading, and the part of the file that it rules. */
export interface Part {
  depth: number;
  /** As written, but for its box. */
  text: string;
  /** Without the marks and tags before its first word. */
  bare: string;
  /** What is in its own box, if it has one. */
  mark: string | undefined;
  line: number;
  last: number;
  /** What follows it, up to the next heading of any depth. */
  nodes: RootContent[];
  parent: Part | undefined;
  children: Part[];
}

/** `Phase 2: Title`, in parts. */
export interface Label {
  word: string;
  number: string;
  title: string;
  hasSeparator: boolean;
}

/** Below every real heading. */
export const BOLD_DEPTH = 7;

const OWN_BOX = new RegExp(String.raw`(?<=^|\s)(?:[-*] )?${ANY_BOX.source}(?=\s|$)\s*`);
const LEAD = /^(?:[^\p{L}\p{N}[(`]|[[(][\p{L} '’]{2,20}[\])]|(?:DONE|COMPLETED?|TODO|WIP) ?:)+/u;
const LABEL =
  /^(task|step|phase|iteration|part|stage|milestone|story|user story|commit|pr|fix|change|schritt|paso|fase|étape|etapa|шаг|этап|задача|ステップ|フェーズ|タスク|步骤|阶段|任务|단계) ?#?(\d+(?:[.-]\d+)*[a-z]?|(?<= )(?:[a-z]\d*|[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)(?= ?(?:[:：.(—–]|- |$)))(?![\p{L}\p{N}]) ?(\([^)]*\) ?)?([:：.)—–-]+)? ?(.*)$/iu;
const NUMBERED =
  /^(\d{1,3}(?:\.\d+)+[a-z]?|\d{1,3}[a-z]?(?=[.):、]| [—–-] )|[A-Z](?=[.)] )|[A-Z]{1,4}-?\d+(?=[.:]| [—–-] ))[.):、]? ?(?:[—–-] )?(\S.*)$/;

const CHECKS =
  /^(?:(?:final|manual|end-to-end|overall) )?(?:verification|verify|validation|acceptance(?: criteria)?|(?:success|exit|completion) (?:criteria|metrics)|definition of done|done (?:when|criteria)|test plan|testing|how to (?:test|verify)|検証|验证|完了条件)(?: (?:checklist|plan|steps|strategy|criteria)| ?[(&/].*| and .*)?$/i;
const QUESTIONS =
  /^(?:(?:open|key|design|technical|remaining|outstanding|unresolved) )*(?:questions?|decisions?|options|alternatives)(?: (?:considered|needed|made|for .*|to .*))?$|^(?:質問|確認事項)/i;
const PROSE =
  /^(?:context|overview|summary|background|goals?|non-goals|problem(?: statement)?|motivation|objectives?|scope|root causes?(?: analysis)?|current (?:state|behaviou?r)|findings|architecture|requirements|assumptions|constraints|(?:key |design |technical )*(?:decisions|notes|considerations)|risks?(?: (?:and|&) .*)?|edge cases|references|dependencies|prerequisites|open questions|alternatives(?: considered)?|rollback(?: plan)?|(?:critical|key) files|files summary|概要|背景)$/i;

const found = new WeakMap<Markdown, Part[]>();

/** Every heading, in the order of the file. */
export function partsOf(markdown: Markdown): Part[] {
  const parts = found.get(markdown) ?? readParts(markdown, false);
  found.set(markdown, parts);
  return parts;
}

/** Also the paragraphs that open with a bold `Step 1` or `1.`, which stand in for headings. */
export function partsWithBold(markdown: Markdown): Part[] {
  return readParts(markdown, true);
}

export function labelOf(text: string): Label | null {
  const [, word, number, remark, separator, title = ''] = LABEL.exec(text) ?? [];
  if (word === undefined || number === undefined) return null;
  return { word: word.toLowerCase(), number, title, hasSeparator: Boolean(separator ?? remark) || title === '' };
}

export function numberOf(text: string): [number: string, title: string] | null {
  const [, number, title = ''] = NUMBERED.exec(text) ?? [];
  return number === undefined ? null : [number, title];
}

export function bareText(text: string): string {
  return text
    .slice(0, 2000)
    .replace(/~~|\*\*/g, '')
    .replace(/^.{0,60}/, (start) => start.replace(LEAD, ''));
}

/** The heading and those above it, the nearest first. */
export function withAncestors(part: Part | undefined): Part[] {
  const parts: Part[] = [];
  for (let each = part; each; each = each.parent) parts.push(each);
  return parts;
}

/** The heading's words without a number or a final colon. */
export function nameOf({ bare }: Part): string {
  return (numberOf(bare)?.[1] ?? bare).replace(/[^\p{L}\p{N})]{1,9}$/u, '');
}

/** It heads what is to be checked once the work is done. */
export function isChecks(part: Part): boolean {
  return CHECKS.test(nameOf(part));
}

export function isQuestions(part: Part): boolean {
  return part.depth > 1 && QUESTIONS.test(nameOf(part));
}

/** It heads an explanation. */
export function isProse(part: Part): boolean {
  return PROSE.test(nameOf(part));
}

/** The innermost heading above a line. */
export function partAt(parts: readonly Part[], line: number): Part | undefined {
  let [low, high] = [0, parts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((parts[middle]?.line ?? 0) <= line) low = middle + 1;
    else high = middle;
  }
  return parts[low - 1];
}

function readParts(markdown: Markdown, withBold: boolean): Part[] {
  const parts: Part[] = [];
  for (const node of markdown.tree.children) {
    const { first: line, last } = spanOf(node);
    const written = node.type === 'heading' ? headingText(node) : withBold ? boldStep(node) : undefined;
    if (written === undefined) parts.at(-1)?.nodes.push(node);
    else {
      const depth = node.type === 'heading' ? node.depth : BOLD_DEPTH;
      const parent = withAncestors(parts.at(-1)).find((each) => each.depth < depth);
      // A box in backticks is code, and the heading's text no longer shows those.
      const mark = OWN_BOX.test(markdown.lines[line - 1]?.replaceAll('*', ' ') ?? '')
        ? OWN_BOX.exec(written)?.[1]
        : undefined;
      const text = mark === undefined ? written : written.replace(OWN_BOX, '').trim();
      const part: Part = { depth, text, bare: bareText(text), mark, line, last, nodes: [], parent, children: [] };
      parent?.children.push(part);
      parts.push(part);
    }
    for (let part = parts.at(-1); part; part = part.parent) part.last = last;
  }
  return parts;
}

function boldStep(node: RootContent): string | undefined {
  if (node.type !== 'paragraph' || node.children[0]?.type !== 'strong') return undefined;
  const [text = ''] = plainText(node).split('\n');
  return labelOf(bareText(text))?.hasSeparator || numberOf(bareText(text)) ? text : undefined;
}
