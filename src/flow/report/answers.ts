import type { RootContent } from 'mdast';
import { headingText, type Markdown, readMarkdown, type Span, spanOf } from '../../plan/markdown.js';
import { InputError, type Problem } from '../../support/errors.js';
import { inEitherLanguage } from './words.js';

/** What the person wrote in one version of the report. */
export interface Answers {
  items: Map<string, Answer>;
  confirmed: Set<string>;
  overall: string;
}

export interface Answer {
  number: number;
  /** As the heading has it, in Markdown. */
  title: string;
  ok: boolean;
  ng: boolean;
  /** All that follows the label, with the space or line ends that lead to it. */
  comment: string;
}

interface KnownItem {
  id: string;
  title: string;
}

interface ItemPart extends Span {
  id: string;
  blocks: RootContent[];
}

const ITEM_HEADING = /^ {0,3}### +#(\d+) +(.*?)\s*$/;
const ITEM_MARKER = /^\s*<!-- item: (.+?) -->/;
const CONFIRMED_MARKER = /<!-- confirmed: (\S+) -->\s*$/;
const RESULT_BOX = /^\s*[-*+]\s+[[［]\s*([xXｘＸ]?)\s*[\]］]\s*(OK|NG)(?![A-Za-z])(.*)$/;
const UNHIDE =
  'Close the code fence or HTML comment above it, or restore the heading and the comment line that belong together.';

/** Throws, naming each place, when a marker of the `known` items is in the file but no longer counts as one. */
export function readAnswers(saved: string, file: string, known: readonly KnownItem[]): Answers {
  const markdown = readMarkdown(saved, file);
  const { lines } = markdown;
  const overall = findOverall(markdown);
  const end = overall?.first ?? lines.length + 1;
  const blocks = markdown.tree.children.filter((block) => spanOf(block).first < end);
  const confirmedAt = findConfirmed(markdown, blocks) ?? end;
  const parts = itemParts(
    markdown,
    blocks.filter((block) => spanOf(block).first < confirmedAt),
    confirmedAt,
  );
  const answers: Answers = {
    items: new Map(parts.map((part) => [part.id, readAnswer(markdown, part)])),
    confirmed: new Set(lines.slice(confirmedAt, end - 1).flatMap((line) => CONFIRMED_MARKER.exec(line)?.[1] ?? [])),
    overall: overall === null ? '' : withoutOuterBlanks([overall.rest, ...lines.slice(overall.last)]),
  };

  const problems: Problem[] = parts
    .filter((part) => parts.find(({ id }) => id === part.id) !== part)
    .map(({ id, first }) => ({
      file,
      line: first,
      message: `The item ${id} is here a second time.`,
      fix: 'Remove or quote this copy.',
    }));
  const missing = known.filter(({ id }) => !answers.items.has(id) && !answers.confirmed.has(id));
  const headings = new Set(parts.map(({ first }) => first));
  for (const [index, text] of lines.entries()) {
    const line = index + 1;
    const hidden = headings.has(line) ? undefined : missing.find((item) => showsItem(text, item));
    const hidesOverall =
      !overall?.isMarked && inEitherLanguage('overallMarker').some((marker) => text.includes(marker));
    const what = hidden ? `the item ${hidden.id}` : hidesOverall ? 'the overall comment' : null;
    if (what === null || problems.some(({ message }) => message.includes(`${what} `))) continue;
    const owner = parts.findLast(({ first }) => first < line);
    const place = owner ? ` It reads as part of the comment on #${answers.items.get(owner.id)?.number}.` : '';
    problems.push({
      file,
      line,
      message: `The marker of ${what} is hidden, so answers would be lost.${place}`,
      fix: UNHIDE,
    });
  }
  if (problems.length > 0) throw new InputError(problems);
  return answers;
}

export function withoutOuterBlanks(lines: readonly string[]): string {
  return lines
    .join('\n')
    .replace(/^(?:[ \t]*\n)+/, '')
    .replace(/(?:^|\n)\s*$/, '');
}

/** A title counts only at the start of a line, since the report itself quotes earlier comments. */
function showsItem(line: string, { id, title }: KnownItem): boolean {
  const hasMarker = [`<!-- item: ${id} -->`, `<!-- confirmed: ${id} -->`].some((marker) => line.includes(marker));
  return hasMarker || ITEM_HEADING.exec(line.trimStart())?.[2] === title;
}

/** The heading and its marker. Without a marker, the last such heading. */
function findOverall({ tree, lines }: Markdown): (Span & { rest: string; isMarked: boolean }) | null {
  const found = tree.children.flatMap((block, index) => {
    if (!isHeading(block, 2, inEitherLanguage('overall'))) return [];
    const next = tree.children[index + 1];
    const last = next?.type === 'html' ? spanOf(next).first : 0;
    const text = lines[last - 1]?.trimStart() ?? '';
    const marker = inEitherLanguage('overallMarker').find((each) => text.startsWith(each));
    if (marker === undefined) return { ...spanOf(block), rest: '', isMarked: false };
    return { first: spanOf(block).first, last, rest: text.slice(marker.length).trim(), isMarked: true };
  });
  return found.find(({ isMarked }) => isMarked) ?? found.at(-1) ?? null;
}

/** A heading of the same words in a comment has no confirmed lines below it. */
function findConfirmed({ lines }: Markdown, blocks: readonly RootContent[]): number | null {
  const index = blocks.findLastIndex((block) => isHeading(block, 3, inEitherLanguage('confirmed')));
  const heading = blocks[index];
  const lists = blocks.slice(index).filter(({ type }) => type === 'list');
  const hasLines = lists.some((list) => CONFIRMED_MARKER.test(lines[spanOf(list).first - 1] ?? ''));
  return heading !== undefined && hasLines ? spanOf(heading).first : null;
}

function itemParts({ lines }: Markdown, blocks: readonly RootContent[], end: number): ItemPart[] {
  const parts: ItemPart[] = [];
  for (const [index, block] of blocks.entries()) {
    const { first } = spanOf(block);
    const next = blocks[index + 1];
    const opensItem = block.type === 'heading' && ITEM_HEADING.test(lines[first - 1] ?? '') && next?.type === 'html';
    const id = opensItem ? ITEM_MARKER.exec(next.value)?.[1] : undefined;
    const current = parts.at(-1);
    if (id === undefined) current?.blocks.push(block);
    else {
      if (current) current.last = first - 1;
      parts.push({ id, first, last: end - 1, blocks: [] });
    }
  }
  return parts;
}

function readAnswer({ lines }: Markdown, { first, last, blocks }: ItemPart): Answer {
  const [, number, title = ''] = ITEM_HEADING.exec(lines[first - 1] ?? '') ?? [];
  const textAt = (block: RootContent): string => lines[spanOf(block).first - 1]?.trimStart() ?? '';
  const labelOf = (text: string): string | undefined =>
    inEitherLanguage('comment').find((label) => text.startsWith(label));
  const label = blocks.find((block) => ['paragraph', 'heading'].includes(block.type) && labelOf(textAt(block)));
  const labelAt = label ? spanOf(label).first : last + 1;
  const tail = label ? [textAt(label).slice(labelOf(textAt(label))?.length), ...lines.slice(labelAt, last)] : [];

  const answer = { number: Number(number), title, ok: false, ng: false };
  const lists = blocks.filter(({ type }) => type === 'list').map(spanOf);
  const moved: string[] = [];
  let isPastResult = false;
  for (let line = first + 1; line < labelAt; line += 1) {
    const text = lines[line - 1] ?? '';
    const isListed = lists.some((list) => list.first <= line && line <= list.last);
    const [, mark, word, rest = ''] = (isListed && RESULT_BOX.exec(text)) || [];
    if (mark) answer[word === 'OK' ? 'ok' : 'ng'] = true;
    if (rest.trim() !== '') moved.push(`${word}${rest}`);
    // What the person writes around the boxes is theirs too.
    if (word === undefined && isPastResult) moved.push(text);
    isPastResult ||= word !== undefined || inEitherLanguage('result').includes(text.trim());
  }
  const front = withoutOuterBlanks(moved);
  const own = tail.join('\n').replace(/(?:^|\n)\s*$/, '');
  const joined = [front, withoutOuterBlanks([own.replace(/^ +/, '')])].filter((text) => text !== '');
  return { ...answer, comment: front === '' ? own : `\n\n${joined.join('\n\n')}` };
}

function isHeading(block: RootContent, depth: number, names: readonly string[]): boolean {
  return block.type === 'heading' && block.depth === depth && names.includes(headingText(block));
}
