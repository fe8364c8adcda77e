import type { Pin } from '../../core/format/records.js';
import { leftForPerson, startedTask, tipOf } from '../../core/state/queries.js';
import { PILOT_IDENTITY } from '../../git/hub.js';
import type { Taken } from '../../git/take.js';
import { withPhase } from '../../plan/phase.js';
import type { Context } from '../context.js';
import { withTicks } from '../steps/ticks.js';

/** Holds a tree in the hub for good. The tick goes in now, so that the gate sees exactly what will be committed. */
export async function pinTree(
  task: string,
  taken: Taken,
  context: Context,
  left: readonly string[] = [],
): Promise<Pin> {
  const { hub, repository } = context;
  const { work } = startedTask(context.state(), task);
  const tree = await withPlan(task, taken.tree, 'ticked', context, { left });
  const commit = await hub.commit(tree, tipOf(work), `Work in progress on ${work.branch}`, PILOT_IDENTITY);
  await Promise.all([
    hub.setRef(`refs/pilot/pins/${work.branch}/${work.attempts.length}-${commit.slice(0, 8)}`, commit),
    // The task may have moved a submodule. The gate tells of what is lacking.
    repository.sendLinked(hub, commit),
  ]);
  return { ...taken, commit, tree };
}

/** The tree with the plan as the task found it, which drops anyone's edits, and with the task's box as asked. */
export async function withPlan(
  task: string,
  tree: string,
  box: 'ticked' | 'unticked',
  context: Context,
  { left = [], start }: { left?: readonly string[]; start?: string } = {},
): Promise<string> {
  const { hub } = context;
  const state = context.state();
  const path = state.base.planPath;
  if (path.startsWith('../')) return tree;
  const [before, after] = await Promise.all([
    hub.read(start ?? startedTask(state, task).work.start.commit, path),
    hub.read(tree, path),
  ]);
  const needsTick = box === 'ticked' && state.inputs.ticks === 'in_commits';
  const withPhases = (plan: Buffer): Buffer =>
    state.phases.reduce((each, phase) => withPhase(each, phase, state.inputs.dialect), plan);
  const except = [...leftForPerson(startedTask(state, task).work), ...left];
  const content =
    before !== null && needsTick ? withTicks(withPhases(before), state, [task], true, { left: except }) : before;
  const isRight = content === null ? after === null : after?.equals(content);
  return isRight ? tree : hub.overlay(tree, [{ path, content }]);
}
