import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import { z } from 'zod';
import type { FeedbackPhase } from '../../core/format/records.js';
import { InputError } from '../../support/errors.js';
import { oneLine } from '../../support/text.js';
import type { Plan } from '../plan.js';
import type { Notes } from '../problems/notes.js';
import { unusedId } from '../tasks/ids.js';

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

export function isTaskGraph(text: string, path: string): boolean {
  return /\.json$/i.test(path) || /^\s*\{\s*"/.test(text);
}

/** OSpec's `task-graph.json`, the one dialect that is not Markdown. */
export function readTaskGraph(text: string, file: string, notes: Notes): Omit<Plan, 'warnings'> {
  const graph = graphIn(text, file);
  const taken = new Set<string>();
  const ids = new Map(graph.tasks.map(({ id }) => [id, unusedId(id, taken)]));
  const lines = new Map(
    text
      .split('\n')
      .flatMap((line, index) => [...line.matchAll(/"id"\s*:\s*"([^"]*)"/g)].map(([, id]) => [id, index + 1] as const)),
  );
  const tasks = graph.tasks.map((task) => {
    const line = lines.get(task.id) ?? 1;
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
      dependsOn: task.depends_on.flatMap((id) => ids.get(id) ?? []),
      forPerson: false,
      verify: task.verification_commands,
      // A task that must run alone claims the whole tree, and one that conflicts with another claims that one's files.
      files: task.parallelizable
        ? [
            ...task.target_files,
            ...task.conflicts_with.flatMap(
              (other) => graph.tasks.find(({ id }) => id === other)?.target_files ?? other,
            ),
          ]
        : ['.'],
      items: [task.id],
      cites: [],
    };
  });
  return {
    dialect: 'ospec',
    language: 'en',
    title: graph.feature,
    items: tasks.map(({ items: [key = ''], title, line, done }) => ({ key, id: key, title, line, done })),
    tasks,
    design: '',
    constraints: graph.global_constraints.map((each) => `- ${each}`).join('\n'),
  };
}

/** Changes these tasks' statuses and no other byte. Null means every task. */
export function withStatuses(text: string, keys: readonly string[] | null, done: boolean): string {
  const tasks = graphSchema.safeParse(parse(text.replace(/^\uFEFF/, ''))).data?.tasks ?? [];
  return tasks.reduce((edited, { id, status }, index) => {
    const changes = keys === null ? status !== 'PENDING' : keys.includes(id) && isFinal(status) !== done;
    return changes ? edit(edited, ['tasks', index, 'status'], done ? 'DONE' : 'PENDING') : edited;
  }, text);
}

export function withGraphPhase(text: string, { round, tasks }: FeedbackPhase): string {
  if (text.includes(`"fb${round}-1"`)) return text;
  return tasks.reduce((edited, { title, details }, index) => {
    const task = {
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
    };
    return edit(edited, ['tasks', -1], task);
  }, text);
}

/** Without formatting options the library touches only the value. */
function edit(text: string, path: (string | number)[], value: unknown): string {
  const start = text.indexOf('{');
  return text.slice(0, start) + applyEdits(text.slice(start), modify(text.slice(start), path, value, {}));
}

function isFinal(status: string): boolean {
  return /^done(_with_concerns)?$/i.test(status);
}

function graphIn(text: string, file: string): z.infer<typeof graphSchema> {
  const errors: ParseError[] = [];
  const source = text.replace(/^\uFEFF/, '');
  const { data, error } = graphSchema.safeParse(parse(source, errors, { allowTrailingComma: true }));
  if (errors[0] !== undefined) {
    const line = source.slice(0, errors[0].offset).split('\n').length;
    throw new InputError([
      { file, line, message: 'This is not JSON.', fix: 'Check the commas, quotes and brackets here.' },
    ]);
  }
  if (error === undefined) return data;
  const fix = 'A JSON plan is an OSpec task graph, whose tasks each have an id and a title.';
  throw new InputError(
    error.issues.map(({ path, message }) => ({ file, key: path.join('.') || undefined, message: `${message}.`, fix })),
  );
}
