import { groupBy } from '../../support/group.js';
import { isTick } from '../box.js';
import type { FullOutline, Outline } from '../dialects/dialect.js';
import { type Markdown, textBetween } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
import { allCheckboxesOf, type Checkbox } from './checkboxes.js';
import { bareText, labelOf, numberOf, type Part, partAt, partsOf, withAncestors } from './headings.js';
import { boxOf, type Unit } from './units.js';

/**
 * Work that a plan names twice is read once. A box in a summary that repeats a heading stands for the items under that
 * heading, and so does a box in the heading itself.
 */
export function withSummariesJoined(markdown: Markdown, outline: Outline, notes: Notes): FullOutline {
  const parts = partsOf(markdown);
  const units = outline.units ?? outline.sections.flatMap((section) => section.units);
  const below = groupBy(
    units.flatMap((unit) => withAncestors(partAt(parts, unit.line)).map((part) => ({ part, unit }))),
    ({ part }) => part,
  );
  const unitsUnder = (part: Part): Unit[] => below.get(part)?.map(({ unit }) => unit) ?? [];
  const owners = new Map(units.flatMap((unit) => unit.boxes.map(({ line }) => [line, unit] as const)));
  const parents = [...(outline.parents ?? [])];
  const parentLines = new Set(parents.map(({ line }) => line));
  for (const part of parts.filter((each) => each.mark !== undefined && !owners.has(each.line) && below.has(each)))
    parents.push({ line: part.line, units: unitsUnder(part), done: isTick(part.mark ?? '') });

  const byName = groupBy(parts, ({ bare }) => namesOf(bare).name);
  const repeated = new Set<Unit>();
  const joined = new Set<Part>();
  for (const box of allCheckboxesOf(markdown)) {
    const own = owners.get(box.first);
    if (parentLines.has(box.first) || (own !== undefined && (own.heading || own.line !== box.first))) continue;
    const { name, title, isLabel } = namesOf(bareText(box.text.replace(/\[([^\]]{1,200})\]\(#[^)]*\)/, '$1')));
    const named = (byName.get(name) ?? []).slice(0, 20).filter((part) => !isWithin(box, part) && !joined.has(part));
    const part = named.find(({ bare }) => agree(namesOf(bare).title, title));
    const inner = part ? unitsUnder(part) : [];
    const [only] = inner;
    if (part === undefined || (own !== undefined && inner.length > 0 && (box.children.length > 0 || own.id !== ''))) {
      const other = own && isLabel && named.find((each) => below.has(each));
      if (other)
        notes.warn(
          box.first,
          `This is read as an item beside those under line ${other.line}.`,
          'Remove it if it repeats them.',
        );
      continue;
    }
    joined.add(part);
    if (only === undefined) {
      if (own) own.text += `\n\n${textBetween(markdown, part.line, part.last)}`;
    } else if (only.line === part.line && only.boxes.length === 0) {
      Object.assign(only, { boxes: [boxOf(box)], done: box.done });
    } else if (own === undefined || isLabel || inner.every(({ line }) => line > box.first)) {
      parents.push({ line: box.first, units: inner, done: box.done });
      if (own) repeated.add(own);
    }
  }
  const kept = (list: Unit[]): Unit[] => list.filter((unit) => !repeated.has(unit));
  return {
    ...outline,
    sections: outline.sections.map((section) => ({ ...section, units: kept(section.units) })),
    units: kept(units),
    parents: parents.map((parent) => ({ ...parent, units: kept(parent.units) })),
  };
}

/** `name` is the label and number, or else the words. */
export function namesOf(bare: string): { name: string; title: string; isLabel: boolean } {
  const wordsOf = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');
  const label = labelOf(bare);
  if (label)
    return { name: `${label.word} ${label.number}:`.toLowerCase(), title: wordsOf(label.title), isLabel: true };
  const title = wordsOf(numberOf(bare)?.[1] ?? bare);
  return { name: title, title, isLabel: false };
}

export function agree(one: string, other: string): boolean {
  return one === '' || other === '' || `${one} `.startsWith(`${other} `) || `${other} `.startsWith(`${one} `);
}

function isWithin({ first }: Checkbox, { line, last }: Part): boolean {
  return line <= first && first <= last;
}
