import { z } from 'zod';
import { groupBy } from '../../support/group.js';
import { parseJson } from '../../support/json.js';
import { allCheckboxesOf, type Checkbox } from '../items/checkboxes.js';
import { isStruck, personFields } from '../items/status.js';
import { splitId, type Unit, unitOf } from '../items/units.js';
import { type Markdown, textBetween } from '../markdown.js';
import type { Notes } from '../problems/notes.js';
import type { Dialect, Outline } from './dialect.js';

const ID = /\d+(?:\.\d+)*[a-z]?/;
const ITALIC_FIELD = /^[_*]+(requirements?|depends|boundary)[_*]*\s*[:：](.*?)[_*]*$/i;

const wavesSchema = z.object({ waves: z.array(z.object({ tasks: z.array(z.coerce.string()) })) });

interface Numbered {
  id: string;
  title: string;
  box: Checkbox;
}

/** `- [ ] 2. Parent` and `- [ ] 2.1 Leaf`. The numbers make the tree, since children are often not indented. */
export const kiro: Dialect = {
  name: 'kiro',
  taskPer: 'section',
  recognises(markdown): boolean {
    const numbered = numberedBoxes(markdown);
    const hasParents =
      numbered.some(({ box }) => /^\d+\.\s/.test(box.text)) && numbered.some(({ id }) => id.includes('.'));
    return (
      hasParents || numbered.some(({ box }) => box.isStarred || box.details.some((detail) => ITALIC_FIELD.test(detail)))
    );
  },
  read(markdown, notes): Outline {
    const numbered = numberedBoxes(markdown);
    const parentIds = new Set(numbered.flatMap(({ id }) => (id.includes('.') ? id.replace(/\.[^.]*$/, '') : [])));
    const leaves = numbered.filter(({ id }) => !parentIds.has(id));
    const units = leaves.map((leaf) => read(markdown, leaf, notes));
    // What a parent's title says of who does it, or of whether it is done at all, holds for its leaves.
    const titles = new Map(numbered.map(({ id, title }) => [id, title]));
    for (const unit of units) {
      const above = titles.get(unit.id.replace(/\.[^.]*$/, '')) ?? '';
      unit.fields.unshift(...personFields(above, unit.line));
      if (!unit.done && isStruck(above)) unit.leftOut = 'cancelled';
    }
    const byTop = groupBy(units, ({ id }) => id.split('.')[0] ?? '');
    const parents = numbered.filter(({ id }) => parentIds.has(id));
    const parentOf = new Map(parents.map((parent) => [parent.id, parent]));
    const sections = [...byTop].map(([id, own]) => {
      const parent = parentOf.get(id);
      const end = Math.min(parent?.box.last ?? 0, (parent?.box.children[0]?.first ?? Number.POSITIVE_INFINITY) - 1);
      const context = parent ? textBetween(markdown, parent.box.first, end) : '';
      return { id, title: parent?.title.replace('(P)', '').trim() ?? '', context, units: own };
    });
    const below = (id: string): Unit[] =>
      byTop.get(id.split('.')[0] ?? '')?.filter((unit) => unit.id.startsWith(`${id}.`)) ?? [];
    const parentBoxes = parents.map(({ id, box }) => ({ line: box.first, units: below(id), done: box.done }));
    return { sections, units, parents: parentBoxes, waves: wavesOf(markdown) };
  },
};

function numberedBoxes(markdown: Markdown): Numbered[] {
  return allCheckboxesOf(markdown)
    .flatMap((box) => {
      const [id, title] = splitId(box.text, ID);
      // A sentence may start with a number too.
      return id.includes('.') || /^\W*\d+[a-z]?\./.test(box.text) ? { id, title, box } : [];
    })
    .filter(({ id }) => id !== '');
}

function read(markdown: Markdown, { id, title, box }: Numbered, notes: Notes): Unit {
  const fields = box.details.map((detail) => ITALIC_FIELD.exec(detail));
  const numbersIn = (name: RegExp): string[] =>
    fields.flatMap((field) => (field && name.test(field[1] ?? '') ? (field[2]?.match(/\d+(?:\.\d+)*/g) ?? []) : []));
  const details = box.details.filter((_, index) => fields[index] === null);
  return {
    ...unitOf(markdown, { ...box, details }, id, title.replace(/^\(P\)\s*/, ''), notes),
    cites: numbersIn(/^requirement/i),
    after: numbersIn(/^depends/i),
    isParallel: title.startsWith('(P)'),
  };
}

function wavesOf({ tree }: Markdown): Map<string, number> | undefined {
  const graph = tree.children
    .flatMap((node) => (node.type === 'code' ? (wavesSchema.safeParse(parseJson(node.value)).data ?? []) : []))
    .at(-1);
  return graph && new Map(graph.waves.flatMap(({ tasks }, wave) => tasks.map((id) => [id, wave] as const)));
}
