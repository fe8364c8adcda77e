import { z } from 'zod';
import type { FeedbackPhase } from '../../core/format/records.js';
import { oneLine } from '../../support/text.js';
import { isForPerson, statusWord } from '../items/status.js';
import { checkCount } from '../limits.js';
import type { Notes } from '../problems/notes.js';
import { unusedId } from '../tasks/ids.js';
import type { JsonDialect, JsonReading } from './dialect.js';
import type { JsonDocument } from './document.js';

const texts = z.array(z.string()).default([]);

const graphSchema = z.object({
  feature: z.string().default(''),
  global_constraints: texts.catch([]),
  tasks: z
    .array(
      z.object({
        id: z.string().min(1),
        title: z.string().min(1),
        status: z.string().default('PENDING'),
        depends_on: texts,
        parallelizable: z.boolean().default(true),
        conflicts_with: texts,
        target_files: texts,
        verification_commands: texts,
        expected_result: z.string().default(''),
        context: z.string().default(''),
        interfaces: texts,
        documentation_updates: texts,
      }),
    )
    .min(1),
});

/** OSpec's `task-graph.json`. An item's key is its id. */
export const ospec: JsonDialect = {
  name: 'ospec',
  // It is asked last, and its schema's message names all the dialects.
  recognises: (): boolean => true,
  read: (json, _, notes): JsonReading => readTaskGraph(json, notes),
  withTicks: (json, isMeant, ticked): string =>
    json.withValues(
      graphIn(json).tasks.flatMap(({ id, status }, index) =>
        isMeant(id, id) && isFinal(status) !== ticked
          ? [[['tasks', index, 'status'], ticked ? 'DONE' : 'PENDING']]
          : [],
      ),
    ),
  withoutTicks: (json): string =>
    json.withValues(graphIn(json).tasks.map((_, index) => [['tasks', index, 'status'], 'PENDING'])),
  withPhase: withGraphPhase,
};

function readTaskGraph(json: JsonDocument, notes: Notes): JsonReading {
  const graph = graphIn(json);
  checkCount(graph.tasks.length, 'items', notes.file);
  const taken = new Set<string>();
  const ids = new Map(graph.tasks.map(({ id }) => [id, unusedId(id, taken)]));
  const filesOf = new Map(graph.tasks.map(({ id, target_files }) => [id, target_files]));
  let count = 0;
  const tasks = graph.tasks.map((task, index) => {
    const line = json.lineOf(['tasks', index]);
    if (!isFinal(task.status) && !['open', null].includes(statusWord(task.status)))
      notes.warn(line, `The status "${task.status}" is read as open.`, 'Write DONE, or remove the task.');
    count += task.conflicts_with.reduce((sum, other) => sum + (filesOf.get(other)?.length ?? 1), 0);
    checkCount(count, 'dependencies', notes.file);
    for (const id of task.depends_on.filter((each) => !ids.has(each))) {
      notes.error(line, `There is no task ${id} to depend on.`, 'Name a task of this graph in depends_on.');
    }
    const lists = {
      'Target files': task.target_files,
      Interfaces: task.interfaces,
      'Documents to update': task.documentation_updates,
    };
    const listed = Object.entries(lists).flatMap(([name, values]) =>
      values.length === 0 ? [] : `${name}:\n${values.map((value) => `- ${value}`).join('\n')}`,
    );
    const dependsOn = task.depends_on.flatMap((id) => ids.get(id) ?? []);
    return {
      id: ids.get(task.id) ?? task.id,
      title: task.title,
      platform: '',
      line,
      done: isFinal(task.status),
      text: [task.title, task.context, ...listed, task.expected_result && `Expected result: ${task.expected_result}`]
        .filter(Boolean)
        .join('\n\n'),
      criteria: [task.title, task.expected_result].filter(Boolean),
      protectedAreas: [],
      expectedLines: null,
      dependsOn,
      needs: dependsOn,
      forPerson: isForPerson(task.title),
      verify: task.verification_commands,
      // A task that must run alone claims the whole tree, and one that conflicts with another claims that one's files.
      files: task.parallelizable
        ? [...task.target_files, ...task.conflicts_with.flatMap((other) => filesOf.get(other) ?? other)]
        : ['.'],
      items: [task.id],
      cites: [],
    };
  });
  return {
    leftOut: [],
    language: 'en',
    title: graph.feature,
    items: tasks.map(({ items: [key = ''], title, line, done }) => ({ key, id: key, title, line, done })),
    tasks,
    design: '',
    constraints: graph.global_constraints.map((each) => `- ${each}`).join('\n'),
  };
}

function withGraphPhase(json: JsonDocument, { round, tasks }: FeedbackPhase): string | null {
  if (graphIn(json).tasks.some(({ id }) => id === `fb${round}-1`)) return null;
  const added = tasks.map(({ title, details }, index) => ({
    id: `fb${round}-${index + 1}`,
    title: oneLine(title),
    status: 'PENDING',
    worker_role: 'implementer',
    depends_on: index === 0 ? [] : [`fb${round}-${index}`],
    parallelizable: false,
    serial_reason: 'Feedback on a report',
    conflicts_with: [],
    target_files: ['.'],
    verification_commands: [],
    expected_result: details.join(' ') || title,
  }));
  return json.withAppended(['tasks'], added);
}

function isFinal(status: string): boolean {
  return /^done(_with_concerns)?$/i.test(status);
}

function graphIn(json: JsonDocument): z.infer<typeof graphSchema> {
  const fix =
    "A JSON plan is Ralph's prd.json, task-master's tasks.json, or an OSpec graph whose tasks each have an id and a title.";
  return json.read([], graphSchema, fix);
}
