import type { RoleConfig } from '../config/config.js';
import { describeEnding } from '../gate/commands.js';
import { runSetup, setupFor } from '../gate/setup.js';
import { Clone } from '../hub/clone.js';
import { newestCommit, startedTask } from '../state/queries.js';
import { PilotError } from '../support/errors.js';
import type { Context } from './context.js';
import type { Room } from './sandboxes.js';
import { commandRunner, nextLog } from './scenes.js';

export interface Workplace {
  room: Room;
  clone: Clone;
  commit: string;
  /** The path, inside, of the plan's copy. */
  planCopy: string;
}

/** The role's sandbox, holding the task's newest tree, or the files of an earlier attempt at the same step. */
export async function prepareWorkplace(task: string, role: RoleConfig, context: Context): Promise<Workplace> {
  const { hub, config, observer } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { work } = started;
  observer.doing(`preparing the sandbox of ${role.name}`);
  const room = await context.sandboxes.forRole(role);
  const clone = new Clone(hub, room.sandbox);
  const commit = newestCommit(work);
  const ticket = `${work.branch} ${work.startedAt} ${work.round}`;
  const [setupDone, setup] = await Promise.all([
    clone.checkOut({ commit, branch: work.branch, ticket }),
    setupFor(hub, config.sandbox, commit),
  ]);
  if (setupDone !== setup.digest) {
    const failed = await runSetup(
      setup,
      room.sandbox,
      clone,
      commandRunner(nextLog(started, 'setup', context), context),
    );
    // On an agent's tree the failure is the agent's to mend, and the gate hands it over.
    if (failed !== null && work.pin === null) {
      throw new PilotError(
        `The setup command \`${failed.command}\` ${describeEnding(failed)}:\n${failed.output}`,
        'Mend sandbox.setup, or add the hosts that it needs to sandbox.allow_hosts, and run again with -approve.',
      );
    }
  }
  return { room, clone, commit, planCopy: await clone.putPrivateFile('plan.md', state.inputs.planText) };
}
