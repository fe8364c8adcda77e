import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { PlanResult } from '../agents/results.js';
import { readConfig } from '../config/read.js';
import type { Repository } from '../git/repository.js';
import { writeDraft } from '../plan/draft.js';
import { goalOf, issueNumberIn } from '../publish/issue.js';
import { draftPlan } from '../run/draft-plan.js';
import { PilotError } from '../support/errors.js';
import { type Connection, connect, sayPassedOver } from './forge/connection.js';
import { configFile } from './locate.js';
import { thisMachine } from './machine.js';
import { withProgress } from './views/progress.js';

export interface DraftOptions {
  goal?: string | undefined;
  issue?: string;
  out?: string | undefined;
  config?: string;
  script?: string;
}

/** Has the designer write a plan for a goal or an issue, in a file that was not there. */
export async function draftFile(
  repository: Repository,
  options: DraftOptions,
): Promise<{ file: string; result: PlanResult }> {
  if ((options.goal?.trim() ?? '') === '' && options.issue === undefined)
    throw new PilotError(
      'The goal is empty.',
      'Say what you want, as in `pilot plan "Add tags to posts"`, or name an issue with --issue.',
    );
  if (options.out !== undefined && existsSync(options.out))
    throw new PilotError(`${options.out} exists already.`, 'Name another file with --out.');
  const issue = await issueOf(repository, options);
  const told =
    issue && (await goalOf(issue.number, issue.forge, issue.trust).finally(() => sayPassedOver(issue.trust)));
  const request = {
    goal: [told, options.goal?.trim()].filter(Boolean).join('\n\n'),
    configPath: configFile(repository.root, options.config),
    script: options.script === undefined ? null : resolve(options.script),
  };
  const result = await withProgress((progress) => draftPlan(request, thisMachine(repository, progress)));

  const stem = issue ? `issue-${issue.number}` : 'plan';
  let file = options.out ?? `${stem}.md`;
  for (let number = 2; existsSync(file); number++) file = `${stem}${issue ? '-' : ''}${number}.md`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, writeDraft(result, issue && `#${issue.number}`), { flag: 'wx' });
  return { file, result };
}

/** The issue's number and the way to its forge, which is not called yet. Null without `--issue`. */
export async function issueOf(
  repository: Repository,
  options: DraftOptions,
): Promise<(Connection & { number: number }) | null> {
  if (options.issue === undefined) return null;
  const { config } = await readConfig(repository.root, configFile(repository.root, options.config));
  const connection = await connect(repository, config.baseBranch ?? (await repository.currentBranch()), config);
  return { ...connection, number: issueNumberIn(options.issue, connection.forge) };
}
