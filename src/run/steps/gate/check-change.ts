import { CONFIG_FILE } from '../../../config/file.js';
import type { Pin } from '../../../core/format/records.js';
import { gatedWith, type StartedTask, workResults } from '../../../core/state/queries.js';
import { type CheckResults, runChecks } from '../../../gate/run-checks.js';
import { possibleCommands } from '../../../gate/select-commands.js';
import type { Change } from '../../../git/diff.js';
import { readIgnored } from '../../../git/take.js';
import type { Context } from '../../context.js';
import { secretsOf } from '../../deps.js';

/** The checks that read a task's diff. */
export async function checkChange(
  change: Change,
  task: StartedTask,
  { commit, leftOut }: Omit<Pin, 'tree'>,
  context: Context,
): Promise<CheckResults> {
  const { config, hub, repository } = context;
  const { plan, work } = task;
  const [ignored, lacks] = await Promise.all([readIgnored(hub, leftOut), repository.sendLinked(hub, commit)]);
  return runChecks({
    change,
    task: plan,
    config,
    configPaths: [CONFIG_FILE, context.state().inputs.configPath, ...Object.values(config.prompts)],
    commands: possibleCommands(config.gate, gatedWith(task, context.state())),
    secrets: secretsOf(context),
    noChangeReason: workResults(work).at(-1)?.no_change_reason ?? '',
    leftOut: { ignored, inSubmodules: leftOut?.inSubmodules ?? [], lacks },
  });
}
