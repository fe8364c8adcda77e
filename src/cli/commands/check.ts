import { resolve } from 'node:path';
import { CONFIG_FILE } from '../../config/file.js';
import type { PlanTask } from '../../core/format/tasks.js';
import { type PlanOnDisk, readPlanFile, unknownAreas } from '../../plan/read.js';
import { describeProblem, type Problem } from '../../support/errors.js';
import { counted, oneLine } from '../../support/text.js';
import { thisCheckout } from '../checkout.js';
import { configIfAny } from '../locate.js';
import { inRepository } from '../paths.js';

/** Shows how a plan is read. It needs no repository, and uses the config only if there is one. */
export async function check(typed: string, options: { json?: boolean; config?: string }): Promise<number> {
  const root = thisCheckout()?.root;
  const top = root ?? '/';
  const file = root === undefined ? resolve(typed) : inRepository(root, typed);
  const config = await configIfAny(top, options.config, root === undefined ? resolve(CONFIG_FILE) : CONFIG_FILE);
  const read = await readPlanFile(top, file, config?.plan);
  const warnings = [...read.plan.warnings, ...(config === null ? [] : unknownAreas(read.plan, file, config.protected))];
  process.stdout.write(
    `${options.json ? JSON.stringify(asJson(read, warnings), null, 2) : describe(read, warnings)}\n`,
  );
  return 0;
}

/** Its keys are public. */
function asJson({ plan, documents }: PlanOnDisk, warnings: readonly Problem[]): object {
  const lines = new Map(plan.items.map(({ key, line }) => [key, line]));
  return {
    dialect: plan.dialect,
    title: plan.title,
    items: plan.items.map(({ id, title, line, done }) => ({ id: id || null, title, line, done })),
    left_out: plan.leftOut.map(({ id, title, line, reason }) => ({ id: id || null, title, line, reason })),
    tasks: plan.tasks.map((task) => ({
      id: task.id,
      title: task.title,
      done: task.done,
      depends: task.dependsOn,
      item_lines: task.items.map((key) => lines.get(key)),
      criteria: task.criteria,
      protected: task.protectedAreas.map(({ name }) => name),
      expected_lines: task.expectedLines,
      verify: task.verify,
      files: task.files,
      for_person: task.forPerson,
    })),
    documents: documents.map(({ path }) => path),
    warnings: warnings.map(describeProblem),
  };
}

function describe({ plan, documents }: PlanOnDisk, warnings: readonly Problem[]): string {
  const open = (list: readonly { done: boolean }[]): number => list.filter(({ done }) => !done).length;
  const counts = `${counted(plan.items.length, 'item')} (${open(plan.items)} open) in ${counted(plan.tasks.length, 'task')} (${open(plan.tasks)} open)`;
  const paths = documents.map(({ path }) => oneLine(path)).join(', ');
  return [
    [
      oneLine(plan.title, 200),
      `Read as ${plan.dialect}: ${counts}.`,
      ...(paths === '' ? [] : [`Agents also get ${paths}.`]),
    ].join('\n'),
    [
      ...plan.tasks.map(describeTask),
      ...plan.leftOut.map(
        ({ id, title, line, reason }) => `Not run, ${reason} (line ${line}): ${oneLine(`${id} ${title}`, 100)}`,
      ),
    ].join('\n'),
    ...(warnings.length === 0
      ? []
      : [warnings.map((warning) => `Warning: ${oneLine(describeProblem(warning))}`).join('\n')]),
  ].join('\n\n');
}

function describeTask(task: PlanTask): string {
  const heading = `[${task.done ? 'x' : ' '}] ${task.id}  ${oneLine(task.title, 100)}`;
  if (task.done) return heading;
  const facts = [
    task.forPerson && 'left for a person',
    `after: ${task.dependsOn.join(', ') || 'nothing'}`,
    task.protectedAreas.length > 0 && `may change: ${task.protectedAreas.map(({ name }) => name).join(', ')}`,
    task.expectedLines !== null && `expected lines: ${task.expectedLines}`,
    ...task.verify.map((command) => `must pass: ${command}`),
    ...task.criteria.map((criterion, index) => `${index + 1}. ${criterion}`),
  ];
  return [heading, ...facts.filter((fact) => fact !== false).map((fact) => `      ${oneLine(fact, 110)}`)].join('\n');
}
