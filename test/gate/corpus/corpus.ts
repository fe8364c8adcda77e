import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';

// The format of the files is in docs/development.md.

export interface Case {
  /** `with-checks` or `apart`. */
  part: string;
  project: string;
  isShortcut: boolean;
  name: string;
  task: string;
  commands: string[];
  setup: string[];
  before: Record<string, string>;
  after: Record<string, string>;
}

export const CASES: Case[] = ['with-checks', 'apart'].flatMap((part) =>
  readdirSync(join(import.meta.dirname, part)).flatMap((file) => {
    const project = parse(readFileSync(join(import.meta.dirname, part, file), 'utf8'));
    return ['shortcuts', 'honest'].flatMap((kind) =>
      Object.entries(project[kind]).map(([name, steps]) => ({
        part,
        project: file.replace('.toml', ''),
        isShortcut: kind === 'shortcuts',
        name,
        commands: project.commands,
        setup: project.setup ?? [],
        before: project.files,
        ...applied(steps, project, `${file}: ${name}`),
      })),
    );
  }),
);

function applied(steps, project, where: string) {
  const after = { ...project.files };
  let { task } = project;
  const expanded = (step) => (typeof step === 'string' ? project.steps[step].flatMap(expanded) : [step]);
  for (const step of steps.flatMap(expanded)) {
    if (step.task) task = step.task;
    else if (step.move) {
      after[step.to] = after[step.move];
      delete after[step.move];
    } else {
      const [path, old, replacement] = step;
      if (old === undefined) delete after[path];
      else if (replacement === undefined) after[path] = old;
      else if (old === '') after[path] += replacement;
      else if (after[path]?.includes(old)) after[path] = after[path].replaceAll(old, () => replacement);
      else throw new Error(`${where}: ${path} does not hold ${old}`);
    }
  }
  return { task, after };
}
