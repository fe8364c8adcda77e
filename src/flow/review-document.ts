import type { List, ListItem, Nodes } from 'mdast';
import { type ReviewVerdict, reviewVerdictSchema } from '../core/format/results.js';
import { BOX, isTick } from '../plan/box.js';
import { headingText, type Markdown, readMarkdown, sectionsOf, sourceOf, spanOf } from '../plan/markdown.js';
import { WORDS, type Words } from '../store/reviews/words.js';

/** A review that an agent wrote as Markdown by itself, in either language. */
export interface WrittenReview {
  /** Null unless the overall section gives exactly one that is known. */
  verdict: ReviewVerdict | null;
  findings: WrittenFinding[];
}

/** Where a finding was announced and its options were left out, there is one with no options. */
export interface WrittenFinding {
  title: string;
  line: number;
  category: 'automatic' | 'needsPerson' | null;
  /** It asks to think again about what an earlier review settled. */
  isProposal: boolean;
  options: WrittenOption[];
}

export interface WrittenOption {
  text: string;
  line: number;
  ticked: boolean;
  recommended: boolean;
  defers: boolean;
}

interface Group extends Omit<WrittenFinding, 'options'> {
  markdown: Markdown;
  findings: WrittenFinding[];
  /** The line of a category that still waits for its options. */
  openCategory: number | null;
}

const inBoth = (word: keyof Words): string[] => Object.values(WORDS).map((words) => words[word]);
const OVERALL_SECTIONS = inBoth('overall').map((name) => name.toLowerCase());
const FINDING_SECTIONS = [...inBoth('findings').map((name) => name.toLowerCase()), '設計改善の提案'];
const EARLIER_SECTIONS = ['過去レビューの修正検証', 'earlier findings'];
const PROPOSAL = /再検討提案|\bReconsider:/;
const DEFERRALS = [...inBoth('defer'), '後続タスクに積む', '現状維持', '現状のまま', '指摘を取り下げる', '対応しない'];
const DEFERS = new RegExp(`^(?:${DEFERRALS.join('|')})(?:\\s*\\([^()]*\\))*$`);
const OPTION = new RegExp(`^${BOX.source}\\s*(.*)$`);

export function readWrittenReview(saved: string, file?: string): WrittenReview {
  const markdown = readMarkdown(saved, file);
  const sections = sectionsOf(markdown);
  const verdicts = sections
    .filter(({ name }) => OVERALL_SECTIONS.includes(name))
    .flatMap(({ nodes }) => nodes.filter(({ type }) => type === 'paragraph'))
    .flatMap((paragraph) => linesOf(markdown, paragraph).flatMap((line) => afterLabel(line, 'verdict') ?? []))
    .map((value) =>
      value
        .replace(/^[*`\s]+|[*`\s]+$/g, '')
        .toLowerCase()
        .replace(' ', '_'),
    );
  const findings = sections.flatMap(({ name, nodes }) => {
    if (FINDING_SECTIONS.includes(name)) return newFindings(markdown, nodes, name);
    return EARLIER_SECTIONS.includes(name) ? proposals(markdown, nodes) : [];
  });
  const verdict = verdicts.length === 1 ? (reviewVerdictSchema.safeParse(verdicts[0]).data ?? null) : null;
  return { verdict, findings };
}

function newFindings(markdown: Markdown, nodes: readonly Nodes[], section: string): WrittenFinding[] {
  const parts = [{ title: section, line: 0, blocks: [] as Nodes[] }];
  for (const node of nodes) {
    const startsGroup = node.type === 'heading' && node.depth === 3;
    if (startsGroup) parts.push({ title: headingText(node), line: spanOf(node).first, blocks: [] });
    else parts.at(-1)?.blocks.push(node);
  }
  return parts.flatMap(({ title, line, blocks }, index) => {
    const group = readGroup(markdown, blocks, { title, line, isProposal: false });
    if (index > 0 && group.findings.length === 0) addFinding(group, line, []);
    return group.findings;
  });
}

function proposals(markdown: Markdown, nodes: readonly Nodes[]): WrittenFinding[] {
  return nodes
    .flatMap((node) => (node.type === 'list' ? node.children : []))
    .flatMap((item) => {
      const [title = ''] = item.children[0] ? linesOf(markdown, item.children[0]) : [];
      const group = readGroup(markdown, item.children, { title, line: spanOf(item).first, isProposal: true });
      if (PROPOSAL.test(title) && group.findings.length === 0) addFinding(group, group.line, []);
      return group.findings;
    });
}

function readGroup(
  markdown: Markdown,
  blocks: readonly Nodes[],
  head: Pick<Group, 'title' | 'line' | 'isProposal'>,
): Group {
  const group: Group = { ...head, markdown, findings: [], category: null, openCategory: null };
  readBlocks(group, blocks, !head.isProposal);
  closeCategory(group);
  return group;
}

function readBlocks(group: Group, blocks: readonly Nodes[], isTopLevel: boolean): void {
  const shown = blocks.filter((block) => block.type !== 'html' || !block.value.trimStart().startsWith('<!--'));
  for (const [index, block] of shown.entries()) {
    if (block.type === 'paragraph') readParagraph(group, block, shown[index + 1]);
    else if (block.type === 'list') readList(group, block, isTopLevel);
  }
}

function readParagraph(group: Group, paragraph: Nodes, next: Nodes | undefined): void {
  const lines = linesOf(group.markdown, paragraph);
  const lastLabel = lines.findLastIndex((text) => afterLabel(text, 'options') !== null);
  for (const [index, text] of lines.entries()) {
    const line = spanOf(paragraph).first + index;
    const category = afterLabel(text, 'category');
    if (category !== null) {
      closeCategory(group);
      group.category = categoryOf(category);
      group.openCategory = line;
    } else if (afterLabel(text, 'options') !== null) {
      const items = index === lastLabel && next?.type === 'list' ? next.children : [];
      addFinding(
        group,
        line,
        items.flatMap((item) => optionOf(group.markdown, item) ?? []),
      );
    }
  }
}

function readList(group: Group, list: List, isTopLevel: boolean): void {
  const without = list.children.filter((item) => {
    const before = group.findings.length;
    readBlocks(group, item.children, false);
    if ((group.openCategory ?? 0) >= spanOf(item).first) closeCategory(group);
    return group.findings.length === before && optionOf(group.markdown, item) === null;
  });
  const hasFindings = group.findings.some(({ line }) => line >= spanOf(list).first);
  if (isTopLevel && hasFindings) for (const item of without) addFinding(group, spanOf(item).first, []);
}

function closeCategory(group: Group): void {
  if (group.openCategory !== null) addFinding(group, group.openCategory, []);
}

function addFinding(group: Group, line: number, options: WrittenOption[]): void {
  group.findings.push({ title: group.title, line, category: group.category, isProposal: group.isProposal, options });
  group.openCategory = null;
}

function optionOf(markdown: Markdown, { children: [first] }: ListItem): WrittenOption | null {
  if (first?.type !== 'paragraph') return null;
  const [, mark, text = ''] = OPTION.exec(linesOf(markdown, first).join(' ')) ?? [];
  if (mark === undefined) return null;
  const recommended = inBoth('recommended').some((word) => text.endsWith(`(${word})`));
  return { text, line: spanOf(first).first, ticked: isTick(mark), recommended, defers: DEFERS.test(text) };
}

function categoryOf(value: string): WrittenFinding['category'] {
  const says = (word: keyof Words): boolean => inBoth(word).some((each) => `${value} `.startsWith(`${each} `));
  if (says('automatic')) return 'automatic';
  return says('needsPerson') ? 'needsPerson' : null;
}

function afterLabel(line: string, word: keyof Words): string | null {
  const label = inBoth(word)
    .map((name) => `**${name}**:`)
    .find((each) => line.startsWith(each));
  return label === undefined ? null : line.slice(label.length).trim();
}

function linesOf(markdown: Markdown, node: Nodes): string[] {
  return sourceOf(markdown, node)
    .split('\n')
    .map((line) => line.trim());
}
