import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { writeDraft } from '../../plan/draft.js';
import { draftPlan } from '../../run/draft-plan.js';
import { PilotError } from '../../support/errors.js';
import { counted, shellWord } from '../../support/text.js';
import { configFile, thisRepository } from '../locate.js';
import { thisMachine } from '../machine.js';
import { withProgress } from '../views/progress.js';

export async function plan(goal: string, options: { out?: string; config?: string; script?: string }): Promise<number> {
  if (goal.trim() === '')
    throw new PilotError('The goal is empty.', 'Say what you want, as in `pilot plan "Add tags to posts"`.');
  if (options.out !== undefined && existsSync(options.out))
    throw new PilotError(`${options.out} exists already.`, 'Name another file with --out.');
  const repository = await thisRepository();
  const request = {
    goal: goal.trim(),
    configPath: configFile(repository.root, options.config),
    script: options.script === undefined ? null : resolve(options.script),
  };
  const result = await withProgress((progress) => draftPlan(request, thisMachine(repository, progress)));

  let file = options.out ?? 'plan.md';
  for (let number = 2; existsSync(file); number++) file = `plan${number}.md`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, writeDraft(result), { flag: 'wx' });
  const counts = `${counted(result.tasks.length, 'task')} and ${counted(result.open_questions.length, 'open question')}`;
  process.stdout.write(
    `\n${file} has ${counts}. Nothing has run.\nRead and edit it, then:\n  pilot run ${shellWord(file)}\n`,
  );
  return 0;
}
