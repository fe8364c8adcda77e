import type { Standby } from '../../agents/standby.js';
import type { RoleConfig } from '../../config/config.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { describeEnding } from '../../core/state/command-results.js';
import { branchOf, type StartedTask, startedTask, topOfStack } from '../../core/state/queries.js';
import type { RunState, TaskWork } from '../../core/state/state.js';
import { type Checkout, Clone } from '../../gate/clone.js';
import { runSetup, setupFor } from '../../gate/setup.js';
import type { Hub } from '../../git/hub.js';
import { orElse } from '../../support/debug.js';
import type { Context } from '../context.js';
import type { CommandContext } from '../deps.js';
import { commandRunner, nextLog } from '../deps.js';
import type { PromptPlace } from '../prompts/attempt-prompts.js';
import { roleNamed } from '../roles.js';
import { type ForeseenCall, standByFor } from './foreseen-call.js';
import { type SandboxWithBroker, withSetupHosts } from './with-broker.js';

export interface Workspace extends PromptPlace {
  clone: Clone;
  standby: Standby | null;
}

/** The gate's pass, and the commit. */
const ROUNDS_TO_REVIEW = 2;
/** The sandboxes that were warmed, and have not been used since. */
const ready = new WeakMap<SandboxWithBroker, { checkoutKey: string } & Pick<Workspace, 'planCopy' | 'standby'>>();

/** The role's sandbox, holding the attempt's starting tree, or the files of an earlier attempt at the same step. */
export async function prepareWorkspace(
  { task, commit }: AttemptSpec,
  role: RoleConfig,
  context: Context,
): Promise<Workspace> {
  const checkout = { ...checkoutFor(task, role.name, context.state()), commit };
  context.observer.doing(`preparing the sandbox of ${role.name}`);
  const opened = await context.sandboxes.forRole(role);
  const clone = new Clone(context.hub, opened.sandbox);
  const warmed = ready.get(opened);
  if (warmed?.checkoutKey === checkout.checkoutKey) {
    ready.delete(opened);
    return { opened, clone, planCopy: warmed.planCopy, standby: warmed.standby };
  }
  return { opened, clone, planCopy: await fillWorkspace(opened, checkout, task, role, context), standby: null };
}

/** Gets the reviewer's sandbox ready while the gate's commands run, in case they pass. */
export function warmForReview({ plan, work }: StartedTask, commit: string, role: RoleConfig, context: Context): void {
  const moment = { ...work, round: work.round + ROUNDS_TO_REVIEW, commits: [commit] };
  const checkoutKey = checkoutKeyOf(plan.id, moment, role.name, context.state());
  warm({ task: plan.id, step: 'review', role }, { commit, branch: work.branch, checkoutKey }, context);
}

/** Likewise the implementer's, for the task that should start from `commit`. Its own tree is pinned by then. */
export function warmForNext(next: string, commit: string, context: Context): void {
  const state = context.state();
  const branch = branchOf(state, next);
  const moment = { branch, round: 0, attempts: [], commits: [commit], start: state.base };
  const role = roleNamed('implementer', context.config);
  const checkoutKey = checkoutKeyOf(next, moment, role.name, state);
  warm({ task: next, step: 'implement', role }, { commit, branch, checkoutKey }, context);
}

function warm(call: ForeseenCall, checkout: Checkout, context: Context): void {
  const quiet = { ...context, observer: { ...context.observer, doing(): void {} } };
  // A task that has not started has no folder of logs.
  const logsOf = call.step === 'review' ? call.task : null;
  context.sandboxes.warm(call.role, async (opened) => {
    const planCopy = await fillWorkspace(opened, checkout, logsOf, call.role, quiet);
    const standby = await standByFor(call, { opened, planCopy }, quiet).catch(orElse(null));
    ready.set(opened, { checkoutKey: checkout.checkoutKey, planCopy, standby });
  });
}

/** Returns the path, inside, of the plan's copy. */
async function fillWorkspace(
  opened: SandboxWithBroker,
  checkout: Checkout,
  task: string | null,
  role: RoleConfig,
  context: Context,
): Promise<string> {
  const stale = ready.get(opened);
  ready.delete(opened);
  await stale?.standby?.dismiss();
  const { base, inputs } = context.state();
  const clone = new Clone(context.hub, opened.sandbox);
  const putCopies = async (): Promise<string> => {
    for (const [index, { text }] of inputs.documents.entries())
      await clone.putPrivateFile(`document-${index + 1}.md`, text);
    return clone.putPrivateFile('plan.md', inputs.planText);
  };
  const logDir = nextLog(task, `setup-${role.name}`, context);
  const [planCopy] = await Promise.all([putCopies(), checkOutAndSetUp(opened, { ...checkout, base }, logDir, context)]);
  return planCopy;
}

/** Runs setup again, with no secrets, if the tree's manifests are not those that this sandbox was set up for. */
export async function checkOutAndSetUp(
  { sandbox, broker }: SandboxWithBroker,
  checkout: Checkout,
  logDir: string,
  context: CommandContext & { hub: Hub },
): Promise<void> {
  const { hub, config, observer } = context;
  const clone = new Clone(hub, sandbox);
  const [setupDone, setup] = await Promise.all([
    clone.checkOut(checkout),
    setupFor(hub, config.sandbox, checkout.commit),
  ]);
  if (setupDone === setup.digest) return;
  const place = { sandbox, clone, runner: commandRunner(logDir, context) };
  const failed = await withSetupHosts(broker, config, () => runSetup(setup, place));
  // The gate decides what a failed setup means. The agent may be the one to mend it.
  if (failed !== null)
    observer.warn(`The setup command \`${failed.command}\` ${describeEnding(failed)}. See ${failed.log}.`);
}

/** A step about the whole plan reads the top of the stack, and keeps nothing. */
function checkoutFor(task: string | null, role: string, state: RunState): Omit<Checkout, 'commit'> {
  if (task === null)
    return {
      ...topOfStack(state),
      checkoutKey: `${state.name} ${state.own.attempts.length} ${topOfStack(state).commit}`,
    };
  const { work } = startedTask(state, task);
  return {
    branch: work.branch,
    checkoutKey: checkoutKeyOf(task, work, role, state),
    leftOut: work.pin?.leftOut,
  };
}

type Moment = Pick<TaskWork, 'branch' | 'round' | 'attempts' | 'commits' | 'start'>;

/** It changes with the round, and when another role has worked since this one did. */
export function checkoutKeyOf(
  task: string,
  { branch, round, attempts, commits, start }: Moment,
  role: string,
  state: RunState,
): string {
  const redone = state.tasks.find(({ plan }) => plan.id === task)?.earlier.length;
  const others = attempts.filter((attempt) => attempt.round === round && attempt.role !== role).length;
  return [branch, state.startedAt, redone, round, commits.at(-1) ?? start.commit, others].join(' ');
}
