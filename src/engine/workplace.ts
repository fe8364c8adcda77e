import type { RoleConfig } from '../config/config.js';
import { describeEnding } from '../gate/endings.js';
import { runSetup, setupFor } from '../gate/setup.js';
import { type Checkout, Clone } from '../hub/clone.js';
import { newestCommit, startedTask, topOfStack } from '../state/queries.js';
import type { RunState, TaskWork } from '../state/state.js';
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
export async function prepareWorkplace(task: string | null, role: RoleConfig, context: Context): Promise<Workplace> {
  const { hub, config, observer } = context;
  const state = context.state();
  const checkout = { ...checkoutFor(task, role.name, state), base: state.base };
  const { commit } = checkout;
  observer.doing(`preparing the sandbox of ${role.name}`);
  const room = await context.sandboxes.forRole(role);
  const clone = new Clone(hub, room.sandbox);
  const [setupDone, setup] = await Promise.all([clone.checkOut(checkout), setupFor(hub, config.sandbox, commit)]);
  if (setupDone !== setup.digest) {
    const failed = await runSetup(setup, room.sandbox, clone, commandRunner(nextLog(task, 'setup', context), context));
    // The gate decides what a failed setup means. The agent may be the one to mend it.
    if (failed !== null)
      observer.warn(`Setup for ${role.name}: \`${failed.command}\` ${describeEnding(failed)}. See ${failed.log}.`);
  }
  for (const [index, { text }] of state.inputs.documents.entries())
    await clone.putPrivateFile(`document-${index + 1}.md`, text);
  return { room, clone, commit, planCopy: await clone.putPrivateFile('plan.md', state.inputs.planText) };
}

/** A step about the whole plan reads the top of the stack, and keeps nothing. */
function checkoutFor(task: string | null, role: string, state: RunState): Checkout {
  if (task === null)
    return { ...topOfStack(state), ticket: `${state.name} ${state.own.attempts.length} ${topOfStack(state).commit}` };
  const { work } = startedTask(state, task);
  return { commit: newestCommit(work), branch: work.branch, ticket: ticketOf(work, role, false) };
}

/**
 * It changes with the round, and when another role has worked since this one did. `apart` gives the round a second
 * ticket, for a clone that must not keep what a reviewer left in it.
 */
export function ticketOf({ branch, startedAt, round, attempts }: TaskWork, role: string, apart: boolean): string {
  const others = attempts.filter((attempt) => attempt.round === round && attempt.role !== role).length;
  return `${branch} ${startedAt} ${round} ${others}${apart ? ' apart' : ''}`;
}
