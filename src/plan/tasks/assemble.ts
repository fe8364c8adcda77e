import type { PlanTask } from '../../core/format/tasks.js';
import type { Outline } from '../dialects/dialect.js';
import { readTaskFields } from '../fields/task-fields.js';
import type { Group, Unit } from '../items/units.js';
import { checkCount } from '../limits.js';
import { type Markdown, sectionText, spanOf, withoutComments } from '../markdown.js';
import type { Reading } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import { type Dependent, resolveDependencies } from './dependencies.js';
import { toAscii, unusedId } from './ids.js';

/** A Markdown plan's tasks, with the text that surrounds them. */
export function assemble(markdown: Markdown, outline: Outline, batches: Group[], notes: Notes): Reading {
  const start = (outline.units ?? outline.sections[0]?.units)?.[0]?.line ?? Number.POSITIVE_INFINITY;
  const before = markdown.tree.children.filter((node) => spanOf(node).last < start);
  const introduction = before.slice(0, before.findLastIndex(({ type }) => type !== 'heading') + 1);
  return {
    ...tasksOf(outline, batches, notes),
    design: outline.design ?? withoutComments(markdown, introduction).trim(),
    constraints: sectionText(markdown, (name) => /constraints$|制約$/.test(name)),
  };
}

/** From a dialect's items and their batches, one for each task, to those tasks. */
export function tasksOf(outline: Outline, batches: Group[], notes: Notes): Omit<Reading, 'design' | 'constraints'> {
  const { sections, units = sections.flatMap((each) => each.units), parents = [], verify = [], waves } = outline;
  checkCount(units.length, 'items', notes.file);
  const keys = keysOf(units, notes);
  const keyOf = (unit: Unit): string => keys.get(unit) ?? '';
  const taken = new Set<string>();
  const drafts = batches.map((batch) => taskOf({ ...batch, id: unusedId(batch.id, taken) }, verify, keyOf, notes));
  const dependencies = dependenciesOf(drafts, batches, waves, notes);
  warnOfUnknownItems(units, notes);
  const words = units.map(({ title }) => title).join('');
  return {
    language: (words.match(/[\u3040-\u30ff]/g)?.length ?? 0) > words.length / 10 ? 'ja' : 'en',
    items: units
      .filter(({ leftOut }) => !leftOut)
      .map((unit) => ({ key: keyOf(unit), id: unit.id, title: unit.title, line: unit.line, done: unit.done })),
    leftOut: units.flatMap(({ id, title, line, leftOut }) => (leftOut ? { id, title, line, reason: leftOut } : [])),
    tasks: drafts.map((task, index) => Object.assign(task, dependencies[index] ?? { dependsOn: [] })),
    boxes: new Map(units.map((unit) => [keyOf(unit), unit.boxes])),
    parents: parents.map(({ line, units: own }) => ({ line, keys: own.filter(({ leftOut }) => !leftOut).map(keyOf) })),
  };
}

/** Each item's key, as in `2.1 Title #1`. Warns of ids that are used twice. */
export function keysOf(units: readonly Unit[], notes: Notes): Map<Unit, string> {
  const seen = new Map<string, number>();
  const firstLines = new Map<string, number>();
  return new Map(
    units.map((unit) => {
      const earlier = firstLines.get(unit.id);
      if (earlier === undefined) firstLines.set(unit.id, unit.line);
      else if (unit.id !== '')
        notes.warn(
          unit.line,
          `The id ${unit.id} is also used on line ${earlier}.`,
          'Both are read as items. Renumber one if you refer to it.',
        );
      const name = `${unit.id} ${unit.title.slice(0, 200)}`;
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return [unit, `${name} #${seen.get(name)}`];
    }),
  );
}

/** These are notes in another tool's words, which that tool does not check either. The plan's order still holds. */
function warnOfUnknownItems(units: readonly Unit[], notes: Notes): void {
  if (units.every(({ after }) => after.length === 0)) return;
  const known = new Set(units.flatMap(({ id }) => withParents(id)));
  for (const { line, after } of units.filter(({ done }) => !done)) {
    for (const id of after.filter((each) => !known.has(toAscii(each).toLowerCase())))
      notes.warn(line, `There is no item ${id} to depend on, so this is ignored.`, 'Name an item of this plan.');
  }
}

/** 2.1.3 is part of 2.1 and of 2. */
function withParents(id: string): string[] {
  const parts = id.toLowerCase().split('.');
  return parts.map((_, index) => parts.slice(0, index + 1).join('.'));
}

function taskOf(
  { id, title, context, units }: Group,
  verify: string[],
  keyOf: (unit: Unit) => string,
  notes: Notes,
): Omit<PlanTask, 'dependsOn'> {
  const open = units.filter(({ done }) => !done);
  const current = open.length > 0 ? open : units;
  const fields = current.map((unit) => readTaskFields(unit.fields, notes));
  const estimates = fields.flatMap(({ expectedLines }) => expectedLines ?? []);
  const remark = open.length > 0 && open.length < units.length ? 'The ticked items are done already.' : '';
  return {
    id,
    title: title.replaceAll('**', ''),
    platform: '',
    line: units[0]?.line ?? 1,
    done: open.length === 0,
    text: [context, units.map(({ text }) => text).join('\n'), remark].filter(Boolean).join('\n\n'),
    criteria: unionOf(
      current.map(({ criteria }) => criteria),
      '',
    ),
    protectedAreas: fields.flatMap(({ protectedAreas }) => protectedAreas),
    expectedLines: estimates.length === current.length ? estimates.reduce((sum, each) => sum + each, 0) : null,
    forPerson: fields.some(({ forPerson }) => forPerson),
    verify: unionOf([...fields.map((each) => each.verify), ...current.map((unit) => unit.verify), verify]),
    files: unionOf(current.map(({ files }) => files)),
    items: units.map(keyOf),
    cites: unionOf(current.map(({ cites }) => cites)),
  };
}

function unionOf(lists: readonly string[][], except?: string): string[] {
  const union = new Set<string>();
  for (const list of lists) for (const each of list) if (each !== except) union.add(each);
  return [...union];
}

/** A "Depends on" line of a task's first item replaces the plan's order. Whatever else is named adds to it. */
function dependenciesOf(
  tasks: readonly Omit<PlanTask, 'dependsOn'>[],
  batches: readonly Group[],
  waves: Outline['waves'],
  notes: Notes,
): Pick<PlanTask, 'dependsOn' | 'needs'>[] {
  const dependsFields = (unit: Unit): Unit['fields'] =>
    unit.fields.filter(({ name, value }) => name === 'dependsOn' && value !== '');
  const dependentOf = ({ id, done }: (typeof tasks)[number], index: number): Dependent => {
    const units = batches[index]?.units ?? [];
    return { id, done, stepIds: units.flatMap((unit) => unit.id || []), dependsFields: units.flatMap(dependsFields) };
  };
  const isStated = batches.some(({ units }) => units.some((unit) => dependsFields(unit).length > 0));
  const stated = isStated ? resolveDependencies(tasks.map(dependentOf), notes) : [];
  const namesItems = batches.some(({ units }) => units.some(({ after }) => after.length > 0));
  const owners = new Map<string, string>();
  const wavesOf = (index: number): number[] =>
    batches[index]?.units.map((unit) => waves?.get(unit.id) ?? Number.NaN) ?? [];
  const firstWaves = tasks.map((_, index) => Math.min(...wavesOf(index)));
  let [before, beside]: [string[], string[]] = [[], []];
  let count = 0;

  return tasks.map(({ id }, index) => {
    const units = batches[index]?.units ?? [];
    const isParallel = units.every((unit) => unit.isParallel);
    let inOrder = isParallel || beside.length === 0 ? before : beside;
    if (isParallel) beside.push(id);
    else [before, beside] = [[id], []];
    const lastWave = Math.max(...wavesOf(index));
    if (!Number.isNaN(lastWave))
      inOrder = tasks
        .filter((_, other) => other < index && !((firstWaves[other] ?? 0) >= lastWave))
        .map((task) => task.id);
    const named = units.flatMap(({ after }) => after.flatMap((item) => owners.get(toAscii(item).toLowerCase()) ?? []));
    if (namesItems) for (const item of units.flatMap((unit) => withParents(unit.id))) owners.set(item, id);
    count += inOrder.length;
    checkCount(count, 'dependencies', notes.file);
    const own = units.some((unit) => dependsFields(unit).length > 0) ? (stated[index] ?? []) : [];
    const replacesOrder = units[0] !== undefined && dependsFields(units[0]).length > 0;
    const others = (...lists: string[][]): string[] => unionOf(lists, units.length === 1 ? undefined : id);
    const needs = others(own, named);
    const dependsOn = others(replacesOrder ? [] : inOrder, needs);
    return needs.length > 0 ? { dependsOn, needs } : { dependsOn };
  });
}
