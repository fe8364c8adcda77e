import type { Grouping } from '../../core/format/tasks.js';
import { readTaskFields } from '../fields/task-fields.js';
import type { Group, Unit } from '../items/units.js';
import { Notes } from '../problems/notes.js';

/** Cuts the plan's sections into what one implement-gate-review cycle covers. */
export function batchesOf(
  sections: readonly Group[],
  { group, maxItems }: Grouping,
  taskPer: 'item' | 'section',
): Group[] {
  const size = (group === 'auto' ? taskPer : group) === 'item' ? 1 : maxItems;
  let count = 0;
  const batches = withFailingSectionsJoined(sections).flatMap((section) => {
    const pieces = cut(section.units, Math.ceil(section.units.length / Math.ceil(section.units.length / size)));
    return pieces.map((units, index) => {
      const [first] = units;
      count += units.length;
      if (size === 1 && first)
        return { ...section, id: first.id || String(count - units.length + 1), title: first.title, units };
      const title =
        (units.length === 1 && (pieces.length > 1 || !section.title) ? first?.title : section.title) ||
        first?.title ||
        '';
      if (pieces.length === 1) return { ...section, title };
      return {
        ...section,
        id: `${section.id}-${index + 1}`,
        title: units.length === 1 ? title : `${title} (${index + 1} of ${pieces.length})`,
        units,
      };
    });
  });
  // What is left out keeps its place until here, so that calling one item off renumbers no other.
  return batches
    .map((batch) =>
      batch.units.some(({ leftOut }) => leftOut)
        ? { ...batch, units: batch.units.filter(({ leftOut }) => !leftOut) }
        : batch,
    )
    .filter(({ units }) => units.length > 0);
}

/** A section that ends on a failing test cannot pass a gate without the next one. */
function withFailingSectionsJoined(sections: readonly Group[]): Group[] {
  const joined: Group[] = [];
  for (const section of sections.filter(({ units }) => units.length > 0)) {
    const last = joined.at(-1);
    const failsUntil = last?.units.at(-1)?.failsUntil ?? null;
    if (last === undefined || failsUntil === null) joined.push({ ...section, units: [...section.units] });
    else {
      last.title = `${last.title}, ${section.title}`;
      for (const unit of section.units) last.units.push(unit);
    }
  }
  return joined;
}

/** No cut falls between a failing test and what makes it pass. A person's item stands alone. */
function cut(units: readonly Unit[], size: number): Unit[][] {
  const pieces: Unit[][] = [];
  let failing = 0;
  let wasForPerson = false;
  for (const unit of units) {
    const { forPerson } = readTaskFields(unit.fields, new Notes(''));
    const piece = pieces.at(-1);
    if (piece === undefined || forPerson || wasForPerson || (piece.length >= size && failing === 0))
      pieces.push([unit]);
    else piece.push(unit);
    wasForPerson = forPerson;
    if (unit.failsUntil === null) failing = Math.max(0, failing - 1);
    else failing += unit.failsUntil === 'next' ? 1 : Number.POSITIVE_INFINITY;
  }
  return pieces;
}
