import type { ListItem } from 'mdast';
import { toString as plainText } from 'mdast-util-to-string';
import { groupBy } from '../../support/group.js';
import { isProseCheck } from '../fields/task-fields.js';
import { checkboxesOf } from '../items/checkboxes.js';
import { asOneSection, type Passage, unitOfPassage } from '../items/heading-units.js';
import {
  BOLD_DEPTH,
  isChecks,
  isProse,
  isQuestions,
  labelOf,
  nameOf,
  numberOf,
  type Part,
  partAt,
  partsOf,
  partsWithBold,
  withAncestors,
} from '../items/headings.js';
import { pathsIn, type Unit } from '../items/units.js';
import { type Markdown, sourceOf, spanOf, withoutComments } from '../markdown.js';
import type { Dialect, Outline } from './dialect.js';

const STEPS =
  /^(?:(?:implementation|detailed|execution) )?(?:steps|tasks|to-?dos?|work items)(?: \(.*\)| to .*)?$|^step[ -]by[ -]step\b|^(?:実装)?(?:手順|ステップ)$|^(?:实施|实现)?步骤$/i;
const WORK =
  /^(?:(?:the|proposed|detailed|required|planned|recommended|code|file|implementation|execution|action) )*(?:implementation|changes|plan|approach|solution|fix(?:es)?|details|modifications)(?: \(.*\)| (?:required|needed|by file|to make))?$|^files? to (?:modify|change|create)\b|^(?:変更|実装)(?:内容|計画)$/i;

interface Steps {
  passages: Passage[];
  /** Nothing in the file says that they are steps. */
  isGuess?: boolean;
}

/** Steps with no boxes, as Claude Code's plan mode writes them, or with a box in each heading. */
export const steps: Dialect = {
  name: 'steps',
  taskPer: 'item',
  recognises(markdown): boolean {
    const parts = partsOf(markdown);
    const owners = checkboxesOf(markdown).map(({ first }) => withAncestors(partAt(parts, first)));
    const withBoxes = new Set(owners.flat());
    if (parts.some((part) => part.mark !== undefined && !withBoxes.has(part) && part.children.length === 0))
      return true;
    // Where every step has boxes, those are the items of a checklist.
    const stepParts = new Set(parts.filter(({ bare }) => labelOf(bare)?.word === 'step'));
    const hasBareStep = [...stepParts].some((part) => !withBoxes.has(part) && !isAside(part));
    const isNoItem = (part: Part): boolean =>
      isChecks(part) || isQuestions(part) || (hasBareStep && stepParts.has(part));
    const areOnlyChecks = owners.every((above) => above.some(isNoItem));
    const { passages, isGuess } = areOnlyChecks ? stepsIn(markdown) : { passages: [] };
    return passages.length > 0 && !(isGuess && owners.length > 0);
  },
  read(markdown, notes): Outline {
    const { passages, isGuess } = stepsIn(markdown);
    if (isGuess && passages[0]) {
      const fix = 'If they are steps, put them under a "## Steps" heading.';
      notes.warn(passages[0].line, 'The numbered parts from here on are taken for the steps of the plan.', fix);
    }
    const units = passages.map((passage) =>
      withChecksAsCriteria(unitOfPassage(markdown, withoutCheck(passage), notes)),
    );
    const inSteps = new Set(passages.flatMap(({ nodes }) => nodes));
    const unread = partsOf(markdown)
      .filter((part) => /\b(?:steps|tasks)$/i.test(nameOf(part)) && !isAside(part))
      .flatMap(({ nodes }) => numberedItems(nodes.filter((node) => !inSteps.has(node))));
    notes.warnOfEach(
      unread.filter((item) => !inSteps.has(item)).map((item) => spanOf(item).first),
      'This numbered step is not run, as the plan has its steps elsewhere.',
      'If it is work, move it to them.',
    );
    const starts = new Set(passages.map(({ line }) => line));
    // The files to change and the way to verify often follow the steps.
    const rest = markdown.tree.children.filter(
      (node) =>
        !inSteps.has(node) &&
        !starts.has(spanOf(node).first) &&
        !(node.type === 'list' && node.children.some((item) => inSteps.has(item))),
    );
    const design = rest.map((node) => withoutComments(markdown, [node]).trim()).filter(Boolean);
    return { sections: asOneSection(units), design: design.join('\n\n') };
  },
};

/** A person marks such a step done by its words, and it must keep its key when they do. */
function withoutCheck(passage: Passage): Passage {
  return { ...passage, title: passage.title.replace(/ ?[✅✔✓]\uFE0F?$/, '') };
}

/** In these plans a Verify line is a sentence for the reader, and no attempt at a field. */
function withChecksAsCriteria(unit: Unit): Unit {
  return {
    ...unit,
    criteria: [...unit.criteria, ...unit.fields.filter(isProseCheck).map(({ value }) => value)],
    fields: unit.fields.filter((field) => !isProseCheck(field)),
    files: pathsIn(unit.text),
  };
}

/** The clearest form that the plan has. */
function stepsIn(markdown: Markdown): Steps {
  const real = partsOf(markdown);
  const all = partsWithBold(markdown);
  const forms: (() => Steps)[] = [
    (): Steps => fromParts(headedSteps(real)),
    (): Steps => fromParts(headedSteps(all)),
    (): Steps => listsUnder(markdown, real, STEPS),
    (): Steps => fromParts(subheadingsUnder(real, STEPS)),
    (): Steps => numberedSections(real),
    (): Steps => fromParts(subheadingsUnder(real, WORK)),
    (): Steps => listsUnder(markdown, real, WORK),
    (): Steps => fromParts(labelled(real)),
    (): Steps => looseList(markdown, real),
  ];
  for (const form of forms) {
    const found = form();
    if (found.passages.length > 0) return found;
  }
  return { passages: [] };
}

/** Headings that say they are steps: by a box, by a label, or by a number under a heading such as Changes. */
function headedSteps(parts: readonly Part[]): Part[] {
  const own = parts.filter((part) => !isAside(part.parent));
  const boxed = own.filter(({ mark }) => mark !== undefined);
  const marked = innermost([...new Set([...boxed, ...labelled(own)])]);
  const taken = new Set(marked);
  const holders = new Set(marked.flatMap(withAncestors));
  const boxedParents = new Set(boxed.map(({ parent }) => parent));
  const numbered = own.filter((part) => {
    const { parent, bare } = part;
    const isListed = (parent !== undefined && isWork(parent)) || boxedParents.has(parent);
    if (!isListed || !numberOf(bare) || isProse(part) || holders.has(part)) return false;
    return !withAncestors(parent).some((above) => taken.has(above)) && taken.add(part);
  });
  return [...marked, ...numbered].sort((a, b) => a.line - b.line);
}

/** A phase that an overview names too is read once, where it says most. */
function labelled(parts: readonly Part[]): Part[] {
  const labels = parts.flatMap((part) => {
    const label = labelOf(part.bare);
    const isTitle = part.depth === 1 && part === parts[0] && !parts.some((each) => each !== part && each.depth === 1);
    return label && !isTitle ? [{ part, ...label }] : [];
  });
  const kept = [...groupBy(labels, ({ word, number }) => `${word} ${number}`).values()].flatMap((same) => {
    // Steps are often numbered afresh in each section.
    if (['step', 'task'].includes(same[0].word)) return same.map(({ part }) => part);
    const clear = same.filter(({ hasSeparator }) => hasSeparator);
    const alike = groupBy(
      clear.length > 0 ? clear : same,
      ({ part, title }) => `${labelledAbove(part)?.line} ${title}`,
    );
    const size = ({ part }: (typeof same)[number]): number => part.last - part.line;
    return [...alike.values()].map((each) => each.reduce((best, next) => (size(next) > size(best) ? next : best)).part);
  });
  return innermost(kept).sort((a, b) => a.line - b.line);
}

/** `## 1. Title` with no heading that calls it work. Beside Context or Verification it is plan mode's own layout. */
function numberedSections(parts: readonly Part[]): Steps {
  const numbered = parts.filter((part) => numberOf(part.bare) && !isAside(part.parent));
  if (numbered.some(isWork)) return { passages: [] };
  const all = new Set(numbered);
  const outermost = numbered.filter((part) => !withAncestors(part.parent).some((above) => all.has(above)));
  const isFramed = parts.some((part) => !all.has(part) && (isChecks(part) || isProse(part)));
  const isGuess = !isFramed || outermost.some((part) => isProse(part) || (part.parent?.depth ?? 1) > 1);
  return { ...fromParts(outermost.filter((part) => !isProse(part))), isGuess };
}

function subheadingsUnder(parts: readonly Part[], name: RegExp): Part[] {
  const isHolder = (part: Part): boolean => part.depth > 1 && name.test(nameOf(part));
  return parts.filter(
    (part) =>
      part.parent !== undefined &&
      isHolder(part.parent) &&
      !withAncestors(part.parent.parent).some(isHolder) &&
      !isAside(part),
  );
}

function listsUnder(markdown: Markdown, parts: readonly Part[], name: RegExp): Steps {
  const holders = parts.filter((part) => name.test(nameOf(part)) && !isAside(part));
  return {
    passages: passagesOf(
      markdown,
      holders.flatMap(({ nodes }) => numberedItems(nodes)),
    ),
  };
}

/** A numbered list straight under the title. */
function looseList(markdown: Markdown, parts: readonly Part[]): Steps {
  const top = markdown.tree.children.filter((node) => (partAt(parts, spanOf(node).first)?.depth ?? 1) === 1);
  return { passages: passagesOf(markdown, numberedItems(top)), isGuess: !/\bplan\b/i.test(parts[0]?.text ?? '') };
}

function numberedItems(nodes: Part['nodes']): ListItem[] {
  return nodes.flatMap((node) => (node.type === 'list' && node.ordered ? node.children : []));
}

function passagesOf(markdown: Markdown, items: readonly ListItem[]): Passage[] {
  return items.map((item, index) => {
    const [first] = item.children;
    const text = (first ? (first.type === 'paragraph' ? sourceOf(markdown, first) : plainText(first)) : '')
      .replace(/\s+/g, ' ')
      .trim();
    const { first: line, last } = spanOf(item);
    return {
      id: String(index + 1),
      title: text.replaceAll('**', ''),
      text,
      mark: undefined,
      line,
      last,
      nodes: [item],
    };
  });
}

/** A step for each heading. Those that are numbered afresh in each phase get its number before their own. */
function fromParts(parts: readonly Part[]): Steps {
  const nodesOf = ({ nodes, children }: Part): Part['nodes'] => [...nodes, ...children.flatMap(nodesOf)];
  const passages = parts.map((part) => {
    const label = labelOf(part.bare);
    const [id, title] = label ? [label.number, label.title] : (numberOf(part.bare) ?? ['', part.text]);
    const { text, mark, line, last, parent } = part;
    return { id, title: title || text, text, mark, line, last, parent, nodes: nodesOf(part) };
  });
  const byId = groupBy(passages, ({ id }) => id);
  const restarts = [...byId].some(([id, same]) => id !== '' && same.length > 1);
  const unique = passages.map((passage) => {
    const outer = restarts && passage.id !== '' && labelOf(labelledAbove(passage)?.bare ?? '')?.number;
    return outer ? { ...passage, id: `${outer}.${passage.id}` } : passage;
  });
  return { passages: unique };
}

function labelledAbove({ parent }: Pick<Part, 'parent'>): Part | undefined {
  return withAncestors(parent).find(({ bare }) => labelOf(bare));
}

function innermost(parts: readonly Part[]): Part[] {
  const outer = new Set(parts.flatMap(({ parent }) => withAncestors(parent)));
  return parts.filter((part) => !outer.has(part));
}

function isWork(part: Part): boolean {
  return part.depth > 1 && part.depth < BOLD_DEPTH && [STEPS, WORK].some((name) => name.test(nameOf(part)));
}

function isAside(part: Part | undefined): boolean {
  return withAncestors(part).some((each) => each.depth > 1 && (isChecks(each) || isProse(each)));
}
