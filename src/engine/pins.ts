import { PILOT_IDENTITY } from '../hub/hub.js';
import { startedTask, tipOf } from '../state/queries.js';
import type { Pin } from '../state/records.js';
import type { Context } from './context.js';
import { withTicks } from './ticks.js';

/** Holds a tree in the hub for good. The tick goes in now, so that the gate sees exactly what will be committed. */
export async function pinTree(task: string, taken: string, context: Context): Promise<Pin> {
  const { hub } = context;
  const { work } = startedTask(context.state(), task);
  const tree = await withPilotsPlan(task, taken, context);
  const commit = await hub.commit(tree, tipOf(work), `Work in progress on ${work.branch}`, PILOT_IDENTITY);
  await hub.setRef(`refs/pilot/pins/${work.branch}/${work.attempts.length}-${commit.slice(0, 8)}`, commit);
  return { commit, tree };
}

/** Drops an agent's edits to the plan. */
async function withPilotsPlan(task: string, tree: string, { hub, state }: Context): Promise<string> {
  const { base, inputs } = state();
  const path = base.planPath;
  if (path.startsWith('../')) return tree;
  const { work } = startedTask(state(), task);
  const [before, after] = await Promise.all([hub.read(work.start.commit, path), hub.read(tree, path)]);
  const content = before !== null && inputs.ticks === 'in_commits' ? withTicks(before, [task], true) : before;
  const isRight = content === null ? after === null : after?.equals(content);
  return isRight ? tree : hub.overlay(tree, [{ path, content }]);
}
