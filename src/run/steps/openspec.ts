import { randomUUID } from 'node:crypto';
import type { Event } from '../../core/format/events.js';
import { branchOf, topOfStack } from '../../core/state/queries.js';
import { Clone } from '../../gate/clone.js';
import { PILOT_IDENTITY } from '../../git/hub.js';
import type { OpenSpecAnswer } from '../../sandbox/openspec-cli.js';
import { SandboxFault } from '../../sandbox/sandbox.js';
import { PilotError } from '../../support/errors.js';
import type { Context } from '../context.js';
import { withTicks } from './ticks.js';

const CHANGE = /^(?<folder>(?:(?!\.\.\/).+\/)?)openspec\/changes\/(?<name>[^/-][^/]*)\/tasks\.md$/;

/** Has OpenSpec validate the change. What it finds holds nothing up: most changes that cannot be archived can still be built. */
export async function validateSpec(context: Context): Promise<Event[]> {
  const { problems } = await withOpenSpec('validate', ['--strict'], context);
  if (problems.length > 0)
    context.observer.warn(`OpenSpec objects to this change, and may refuse to archive it:\n${problems.join('\n')}`);
  return [{ type: 'spec_validated', problems }];
}

/** Archives the change and merges its delta specs, as the stack's last branch. */
export async function archiveSpec(context: Context): Promise<Event[]> {
  const { hub, repository, identity } = context;
  const state = context.state();
  const on = topOfStack(state).commit;
  const refused = (problems: string[]): Event[] => [{ type: 'spec_archived', on, branch: null, problems }];
  // The CLI's --yes would archive a change whose dropped tasks are still open boxes.
  const open = state.tasks.filter(
    ({ dropped, plan }) => dropped && state.inputs.tasks.some(({ id }) => id === plan.id),
  );
  if (open.length > 0)
    return refused([
      `These tasks were dropped, and are still in the plan: ${open.map(({ plan }) => plan.id).join(', ')}.`,
    ]);
  const { tree, problems } = await withOpenSpec('archive', ['--yes'], context);
  if (tree === null) return refused(problems);

  const name = branchOf(state, 'archive');
  const existing = (await repository.branches()).get(name);
  const message = `Archive the OpenSpec change ${state.name}\n\nPilot-Task: ${state.name} archive`;
  const isDone = existing !== undefined && (await hub.resolve(`${existing}^{tree}`)) === tree;
  const branch = {
    branch: name,
    commit: isDone ? existing : await hub.commit(tree, on, message, identity),
  };
  const { isPlaced } = await repository.placeBranch(hub, branch, state.spec.tips);
  if (!isPlaced) return refused([`Your repository already has a branch ${name}.`]);
  return [{ type: 'spec_archived', on, branch, problems: [] }];
}

/** Runs the CLI on the top of the stack with the change as it was approved, which need not be committed. */
async function withOpenSpec(
  verb: string,
  flags: string[],
  context: Context,
): Promise<Pick<OpenSpecAnswer, 'problems'> & { tree: string | null }> {
  const { hub, sandboxes, observer, cacheDir, env } = context;
  const state = context.state();
  const { folder = '', name } = CHANGE.exec(state.planPath)?.groups ?? {};
  if (name === undefined)
    return { tree: null, problems: verb === 'archive' ? ['The plan is not in openspec/changes/NAME.'] : [] };
  if (context.config.gate.runner !== null)
    return { tree: null, problems: ["pilot cannot run openspec behind the gate's runner."] };
  const top = topOfStack(state).commit;
  // The person has verified what the agents left for them.
  const plan = withTicks(Buffer.from(state.inputs.planText), state, state.stack, true, { left: [] });
  const files = [
    { path: state.planPath, content: plan },
    ...state.inputs.documents.map(({ path, text }) => ({ path, content: text })),
  ];
  const commit = await hub.commit(await hub.overlay(top, files), top, 'With the change', PILOT_IDENTITY);
  const { runOpenSpec } = await import('../../sandbox/openspec-cli.js');
  observer.doing(`openspec ${verb} ${name}`);
  try {
    return await sandboxes.gates.withFresh(undefined, async (sandbox) => {
      const clone = new Clone(hub, sandbox);
      await clone.checkOut({ commit, branch: 'openspec', checkoutKey: randomUUID() });
      const onProgress = (message: string): void => observer.doing(message);
      const { succeeded, problems } = await runOpenSpec(sandbox, folder, [verb, name, ...flags], {
        cacheDir,
        env,
        onProgress,
      });
      return { problems, tree: succeeded ? await clone.takeTree(commit) : null };
    });
  } catch (error) {
    if (!(error instanceof PilotError) || error instanceof SandboxFault) throw error;
    return { tree: null, problems: [error.message] };
  }
}
