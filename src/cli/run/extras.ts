import { existsSync } from 'node:fs';
import { CONFIG_FILE } from '../../config/file.js';
import { openCarried } from '../../core/state/queries.js';
import type { Repository } from '../../git/repository.js';
import { approvedConfig } from '../../run/open/inputs.js';
import { findRunOf } from '../../store/runs.js';
import { PilotError } from '../../support/errors.js';
import { oneLine, shellWord } from '../../support/text.js';
import { syncAndPublish } from '../commands/publish.js';
import { type DraftOptions, draftFile, issueOf } from '../drafting.js';
import { connect } from '../forge/connection.js';
import { configIfAny } from '../locate.js';
import { inRepository } from '../paths.js';
import { say } from '../views/say.js';

// What `--goal`, `--issue` and `--publish` add before and after a run.

/** The plan's file, or null when the person must look at it first. The same issue again goes on with its plan. */
export async function draftToRun(
  repository: Repository,
  options: DraftOptions & { publish?: boolean },
): Promise<string | null> {
  const issue = await issueOf(repository, options);
  const drafted = options.out ?? `issue-${issue?.number}.md`;
  if (issue !== null && existsSync(drafted)) {
    say(`${drafted} is there already, so it is run as it stands. Delete it to have a new one drafted.`);
    return drafted;
  }
  const { file, result } = await draftFile(repository, options);
  const areas = [...new Set(result.tasks.flatMap(({ protected_areas }) => protected_areas))];
  const doubts = [
    ...result.open_questions.map((question) => `Open question: ${question}`),
    ...areas.map((area) => `It would change the protected area ${area}.`),
  ];
  if (doubts.length === 0) {
    say(`The plan is in ${file}.`);
    return file;
  }
  const flags = [
    options.config && `--config ${shellWord(options.config)}`,
    options.script && `--script ${shellWord(options.script)}`,
    options.publish && '--publish',
  ];
  say(`\n${file} needs you first. Nothing has run.\n${doubts.map((doubt) => `  ${oneLine(doubt, 300)}`).join('\n')}`);
  say(`Read and edit it, then:\n  ${['pilot run', shellWord(file), ...flags.filter(Boolean)].join(' ')}`);
  return null;
}

/** So that a missing sign-in shows while the person is still there. */
export async function checkForge(
  repository: Repository,
  plan: string | undefined,
  configPath: string | undefined,
): Promise<void> {
  const found = plan === undefined ? null : await findRunOf(repository, inRepository(repository.root, plan));
  const config = await configIfAny(repository.root, configPath, found?.state.inputs.configPath ?? CONFIG_FILE);
  const usable = config ?? (found && approvedConfig(found.state));
  if (usable === null) return;
  const base = found?.state.base.source ?? usable.baseBranch ?? (await repository.currentBranch());
  await (await connect(repository, base, usable)).forge.requestsFrom(base);
}

/** Gives the exit code: the run's own, unless publishing fails. */
export async function publishAfter(repository: Repository, planPath: string, code: number): Promise<number> {
  const found = await findRunOf(repository, planPath);
  if (found === null || found.state.stack.length === 0) return code;
  say('');
  if (openCarried(found.state).length > 0 || found.state.queue.length > 0) {
    say('Nothing is published, since the finished tasks need you too.');
    return code;
  }
  try {
    return Math.max(code, await syncAndPublish(repository, found, { yes: true, drafts: true }));
  } catch (error) {
    if (!(error instanceof PilotError)) throw error;
    throw new PilotError(`The work is on its branches, but not published. ${error.message}`, error.cure, {
      cause: error,
    });
  }
}
