import { z } from 'zod';
import type { PlanTask } from '../../core/format/tasks.js';
import { groupBy } from '../../support/group.js';
import { statusWord } from '../items/status.js';
import type { Group, Unit } from '../items/units.js';
import { checkCount } from '../limits.js';
import { Notes } from '../problems/notes.js';
import { tasksOf } from '../tasks/assemble.js';
import { batchesOf } from '../tasks/grouping.js';
import { idSchema, type JsonDialect, type JsonReading, linesSchema, memberOf } from './dialect.js';
import type { JsonDocument, Path } from './document.js';
import { feedbackEntries, meantAmong, unitOfEntry } from './units.js';

const FIX = "Each of task-master's tasks and subtasks has an id and a title.";
const OWN_KEYS = ['dependencies', 'subtasks', 'testStrategy', 'details'];
/** Its CLI wants numbers for ids, so a feedback task has pilot's id in its title. */
const FEEDBACK_TITLE = /^(fb\d+-\d+): (.*)$/;

const taskSchema = z.object({
  id: idSchema,
  title: z.string().min(1),
  description: linesSchema,
  details: linesSchema,
  testStrategy: linesSchema,
  acceptanceCriteria: linesSchema,
  status: z.string().nullish(),
  dependencies: z.array(idSchema).nullish(),
  get subtasks(): z.ZodOptional<z.ZodNullable<z.ZodArray<typeof taskSchema>>> {
    return z.array(taskSchema).nullish();
  },
});

/** A task or a subtask. Those with no subtasks are the items. */
interface Entry extends Unit {
  path: Path;
  number: string;
  parent: Entry | undefined;
  children: Entry[];
}

/** task-master's `tasks.json`, with its tasks at the top or under tags such as `master`. */
export const taskmaster: JsonDialect = {
  name: 'taskmaster',
  recognises(value): boolean {
    const tasks = memberOf(value, 'tasks');
    if (!Array.isArray(tasks)) return tagsIn(value).length > 0;
    const has = (key: string): boolean => tasks.some((task) => memberOf(task, key) !== undefined);
    return typeof memberOf(tasks[0], 'id') === 'number' || (OWN_KEYS.some(has) && !has('depends_on'));
  },
  read(json, grouping, notes): JsonReading {
    const tops = entriesIn(json, notes);
    const needs = needsOf(tops.flatMap(withBelow), notes);
    holdBack(needs, notes);
    const sections = tops.map((top) => ({
      id: top.id,
      title: top.title,
      context: top.children.length === 0 ? '' : top.text,
      units: leavesOf(top),
    }));
    const units = sections.flatMap((section) => section.units);
    // What an entry names is resolved here, where a task may also wait for a later one.
    for (const unit of units) unit.after = [];
    const batches = batchesOf(sections, grouping, 'section');
    const { items, tasks, leftOut, language } = tasksOf({ sections, units }, batches, notes);
    warnOfOtherTags(json, notes);
    const title = memberOf(memberOf(json.value, 'meta'), 'projectName');
    return {
      items,
      tasks: withOpenParents(withNeeds(tasks, batches, needs, notes), batches, tops, notes),
      leftOut,
      language,
      title: typeof title === 'string' ? title : '',
      design: '',
      constraints: '',
    };
  },
  withTicks(json, isMeant, ticked): string {
    const tops = entriesIn(json, new Notes(''));
    const meant = new Set(meantAmong(tops.flatMap(leavesOf), isMeant));
    const isSettled = (leaf: Entry): boolean => meant.has(leaf) || leaf.done || leaf.leftOut === 'cancelled';
    const changed = tops.flatMap(withBelow).filter((entry) => {
      const leaves = leavesOf(entry);
      return entry.done !== ticked && leaves.some((leaf) => meant.has(leaf)) && (!ticked || leaves.every(isSettled));
    });
    return json.withValues(
      changed.flatMap(({ path, leftOut }) => (leftOut ? [] : [[[...path, 'status'], ticked ? 'done' : 'pending']])),
    );
  },
  withoutTicks: (json): string =>
    json.withValues(
      entriesIn(json, new Notes(''))
        .flatMap(withBelow)
        .flatMap(({ path, leftOut }) => (leftOut ? [] : [[[...path, 'status'], 'pending']])),
    ),
  withPhase(json, phase): string | null {
    const tops = entriesIn(json, new Notes(''));
    if (tops.some(({ id }) => id === `fb${phase.round}-1`)) return null;
    const last = tops.reduce((most, { number }) => Math.max(most, Number(number) || 0), 0);
    const added = feedbackEntries(phase).map(({ id, title, description, details }, index) => ({
      id: last + index + 1,
      title: `${id}: ${title}`,
      description,
      details: '',
      testStrategy: details.join('\n'),
      status: 'pending',
      dependencies: index === 0 ? [] : [last + index],
      priority: 'high',
      subtasks: [],
    }));
    return json.withAppended(listIn(json), added);
  },
};

function tagsIn(value: unknown): { tag: string; tasks: unknown[] }[] {
  return Object.entries(value ?? {}).flatMap(([tag, content]) => {
    const tasks = memberOf(content, 'tasks');
    return Array.isArray(tasks) && !Array.isArray(value) ? [{ tag, tasks }] : [];
  });
}

/** Tags are separate lists, often one for each branch. `master` is run, or else the first that has tasks. */
function listIn({ value }: JsonDocument): Path {
  if (Array.isArray(memberOf(value, 'tasks'))) return ['tasks'];
  const tags = tagsIn(value).filter(({ tasks }) => tasks.length > 0);
  return [(tags.find(({ tag }) => tag === 'master') ?? tags[0])?.tag ?? 'master', 'tasks'];
}

function warnOfOtherTags(json: JsonDocument, notes: Notes): void {
  const [chosen] = listIn(json);
  const others = tagsIn(json.value).filter(({ tag, tasks }) => tag !== chosen && tasks.length > 0);
  for (const { tag } of others.slice(0, 50)) {
    const message = `The tasks under the tag ${tag} are not run, only those under ${chosen}.`;
    notes.warn(json.lineOf([tag, 'tasks', 0]), message, 'To run them, copy that tag to a file of its own.');
  }
}

function entriesIn(json: JsonDocument, notes: Notes): Entry[] {
  const read = (task: z.infer<typeof taskSchema>, path: Path, parent: Entry | undefined): Entry => {
    const line = json.lineOf(path);
    const number = parent && !task.id.startsWith(`${parent.number}.`) ? `${parent.number}.${task.id}` : task.id;
    const [, id = number, title = task.title] = (!parent && FEEDBACK_TITLE.exec(task.title)) || [];
    const said = statusWord(task.status ?? 'pending');
    const done = said === 'done';
    const leftOut = said === 'cancelled' || said === 'deferred' ? said : parent?.leftOut;
    if (said === null && !leftOut)
      notes.warn(line, `The status "${task.status}" is read as open.`, 'Write pending, done, deferred or cancelled.');
    const checks = task.testStrategy.flatMap((each) => (id === number ? each : each.split('\n')));
    const entry: Entry = {
      path,
      number,
      parent,
      children: [],
      ...unitOfEntry(
        {
          id,
          title,
          line,
          done,
          leftOut: done ? undefined : leftOut,
          after: task.dependencies ?? [],
          criteria: id === number ? [...task.description, ...task.acceptanceCriteria] : checks,
          paragraphs: [...task.description, ...task.details, ...checks.map((each) => `To test: ${each}`)],
        },
        notes,
      ),
    };
    entry.fields.push(...(parent?.fields ?? []));
    entry.children = (task.subtasks ?? []).map((each, index) => read(each, [...path, 'subtasks', index], entry));
    return entry;
  };
  const list = listIn(json);
  return json.read(list, z.array(taskSchema).min(1), FIX).map((task, index) => read(task, [...list, index], undefined));
}

function withBelow(entry: Entry): Entry[] {
  return [entry, ...entry.children.flatMap(withBelow)];
}

function leavesOf(entry: Entry): Entry[] {
  return entry.children.length === 0 ? [entry] : entry.children.flatMap(leavesOf);
}

/** The items that each item waits for. A subtask's bare number names a sibling, and it waits for what its parent does. */
function needsOf(entries: readonly Entry[], notes: Notes): Map<Unit, Unit[]> {
  const byNumber = new Map(entries.map((entry) => [entry.number, entry]));
  const needs = new Map<Unit, Unit[]>();
  let count = 0;
  for (const entry of entries) {
    const { parent, after, line, done } = entry;
    const own = after.flatMap((id) => {
      const sibling = parent && byNumber.get(`${parent.number}.${id}`);
      const other = sibling && sibling !== entry ? sibling : byNumber.get(id);
      if (other === undefined && !done)
        notes.warn(line, `There is no task ${id} to depend on, so this is ignored.`, 'Name a task of this plan.');
      if (other?.leftOut === 'cancelled' && !done && !entry.leftOut)
        notes.warn(line, `${entry.id} runs without ${other.id}, which is cancelled.`, 'Check that it can.');
      const leaves = other === undefined || other === parent || other === entry ? [] : leavesOf(other);
      count += leaves.length;
      checkCount(count, 'dependencies', notes.file);
      return leaves;
    });
    const inherited = (parent && needs.get(parent)) ?? [];
    count += inherited.length;
    checkCount(count, 'dependencies', notes.file);
    needs.set(entry, [...inherited, ...own]);
  }
  for (const entry of entries) if (entry.children.length > 0) needs.delete(entry);
  return needs;
}

/** task-master never starts what waits for deferred work. */
function holdBack(needs: Map<Unit, Unit[]>, notes: Notes): void {
  const isOpen = ({ done, leftOut }: Unit): boolean => !done && !leftOut;
  const edges = [...needs].flatMap(([unit, others]) => (isOpen(unit) ? others.map((other) => ({ unit, other })) : []));
  const waiting = groupBy(edges, ({ other }) => other);
  const held = [...needs.keys()].filter(({ leftOut }) => leftOut === 'deferred');
  for (const other of held) {
    for (const { unit } of waiting.get(other) ?? []) {
      if (!isOpen(unit)) continue;
      unit.leftOut = 'deferred';
      held.push(unit);
      notes.warn(unit.line, `${unit.id} is not run, as it waits for ${other.id}, which is put off.`, 'Reopen that.');
    }
  }
}

function withNeeds(tasks: PlanTask[], batches: readonly Group[], needs: Map<Unit, Unit[]>, notes: Notes): PlanTask[] {
  const owners = new Map(batches.flatMap(({ units }, index) => units.map((unit) => [unit, tasks[index]?.id] as const)));
  if (tasks.length === 0) notes.warn(1, 'Every task is cancelled or deferred.', 'Reopen those that you want done.');
  return tasks.map((task, index) => {
    const named = batches[index]?.units.flatMap((unit) => needs.get(unit) ?? []) ?? [];
    const before = /^fb\d+-1$/.test(task.id) ? tasks.slice(index - 1, index).map(({ id }) => id) : [];
    const ids = new Set([...before, ...named.flatMap((unit) => owners.get(unit) ?? [])]);
    return { ...task, dependsOn: [...ids].filter((id) => id !== task.id) };
  });
}

/** A task that is open while its subtasks are done may still have work of its own. */
function withOpenParents(tasks: PlanTask[], batches: readonly Group[], tops: Entry[], notes: Notes): PlanTask[] {
  const lastLeaves = new Set<Unit | undefined>();
  for (const top of tops.filter(({ done, leftOut }) => !done && !leftOut)) {
    const leaves = leavesOf(top).filter(({ leftOut }) => leftOut !== 'cancelled');
    if (!leaves.every(({ done }) => done)) continue;
    lastLeaves.add(leaves.at(-1));
    const fate =
      leaves.length === 0 ? 'is not run, as its subtasks are cancelled' : 'is open, and its subtasks are not';
    notes.warn(top.line, `Task ${top.id} ${fate}.`, 'Set its own status to say what is left.');
  }
  return tasks.map((task, index) =>
    batches[index]?.units.some((unit) => lastLeaves.has(unit)) ? { ...task, done: false } : task,
  );
}
