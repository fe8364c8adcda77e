import { randomUUID } from 'node:crypto';
import type { Pin } from '../../core/format/records.js';
import { leftForPerson, startedTask, tipOf } from '../../core/state/queries.js';
import type { Overlay } from '../../git/hub.js';
import type { Taken } from '../../git/take.js';
import { withPhase } from '../../plan/phase.js';
import type { Context } from '../context.js';
import { withTicks } from '../steps/ticks.js';

interface PlanOptions {
  /** The items that stay open for the person. */
  left?: readonly string[];
  /** The commit whose plan counts, if not the one that the task started from. */
  start?: string;
}

/** Holds a tree in the hub for good. The tick goes in now, so that the gate sees exactly what will be committed. */
export async function pinTree(
  task: string,
  taken: Taken,
  context: Context,
  left: readonly string[] = [],
): Promise<Pin> {
  const { hub, repository } = context;
  const { work } = startedTask(context.state(), task);
  const { commit, tree } = await hub.commitUnder(
    `refs/pilot/pins/${work.branch}/${work.attempts.length}-${randomUUID().slice(0, 8)}`,
    {
      tree: taken.tree,
      files: await planEdits(task, taken.tree, 'ticked', context, { left }),
      parent: tipOf(work),
      message: `Work in progress on ${work.branch}`,
    },
  );
  // The task may have moved a submodule. The gate tells of what is lacking.
  await repository.sendLinked(hub, commit);
  return { ...taken, commit, tree };
}

/** The tree with the plan as the task found it, which drops anyone's edits, and with the task's box as asked. */
export async function withPlan(
  task: string,
  tree: string,
  box: 'ticked' | 'unticked',
  context: Context,
  options: PlanOptions = {},
): Promise<string> {
  const files = await planEdits(task, tree, box, context, options);
  return files.length === 0 ? tree : context.hub.overlay(tree, files);
}

async function planEdits(
  task: string,
  tree: string,
  box: 'ticked' | 'unticked',
  context: Context,
  { left = [], start }: PlanOptions,
): Promise<Overlay[]> {
  const state = context.state();
  const [before, after] = await Promise.all([
    planIn(start ?? startedTask(state, task).work.start.commit, context),
    planIn(tree, context),
  ]);
  const needsTick = box === 'ticked' && state.inputs.ticks === 'in_commits';
  const withPhases = (plan: Buffer): Buffer =>
    state.phases.reduce((each, phase) => withPhase(each, phase, state.inputs.dialect), plan);
  const except = [...leftForPerson(startedTask(state, task).work), ...left];
  const content =
    before !== null && needsTick ? withTicks(withPhases(before), state, [task], true, { left: except }) : before;
  const isRight = content === null ? after === null : after?.equals(content);
  return isRight ? [] : [{ path: state.base.planPath, content }];
}

/** Null when the tree has none. The hub remembers the answer. */
export async function planIn(treeish: string, { hub, state }: Context): Promise<Buffer | null> {
  const { planPath } = state().base;
  return planPath.startsWith('../') ? null : hub.read(treeish, planPath);
}
