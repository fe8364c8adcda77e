import { freeLane } from '../core/policy/lanes.js';
import { isOpen, isStarted, newestCommit, openStop, topOfStack } from '../core/state/queries.js';
import type { Terminal } from '../sandbox/sandbox.js';
import type { RunFolders } from '../store/places.js';
import { PilotError } from '../support/errors.js';
import type { Machine } from './context.js';
import { withJournal } from './holding.js';
import { approvedConfig } from './open/inputs.js';
import { roleNamed } from './roles.js';
import { openHub, openSandboxes } from './session.js';
import { checkOutAndSetUp, checkoutKeyOf } from './workspace/workspace.js';

const SHELL = ['sh', '-c', 'if command -v bash >/dev/null; then exec bash; else exec sh; fi'];

/** Opens a shell in a role's sandbox, on the task's newest tree. Returns the shell's exit code. */
export function openShell(
  run: RunFolders,
  wanted: { role?: string; task?: string },
  terminal: () => Terminal,
  machine: Machine,
): Promise<number> {
  return withJournal(run, machine, async (journal) => {
    const { state } = journal;
    const config = approvedConfig(state);
    const underWay = state.tasks
      .filter(isOpen)
      .filter(isStarted)
      .filter(({ plan }) => (wanted.task ?? plan.id) === plan.id);
    const task = underWay.find(({ plan }) => openStop(state, plan.id)) ?? underWay[0];
    if (task === undefined && wanted.task !== undefined)
      throw new PilotError(`Task ${wanted.task} is not under way.`, 'See `pilot status`.');
    const stop = task && openStop(state, task.plan.id);
    const role = roleNamed(wanted.role ?? stop?.role ?? task?.work.attempts.at(-1)?.role ?? 'implementer', config);
    const hub = await openHub(state.project, machine, config);
    const runtime = role.runner === null ? await machine.createRuntime(config) : null;
    const sandboxes = openSandboxes({ journal, hub, config }, runtime, machine);
    try {
      const opened = await sandboxes.inLane(task?.work.lane ?? freeLane(state)).forRole(role);
      const checkout =
        task === undefined
          ? { ...topOfStack(state), checkoutKey: `shell ${topOfStack(state).commit}` }
          : {
              branch: task.work.branch,
              commit: newestCommit(task.work),
              leftOut: task.work.pin?.leftOut,
              // What a reviewer left in its clone must not pass for the person's edits.
              checkoutKey: `${checkoutKeyOf(task.plan.id, task.work, role.name, state)}${stop?.step === 'review' ? ' apart' : ''}`,
            };
      await checkOutAndSetUp(opened, { ...checkout, base: state.base }, `${run.copies}/logs/shell`, {
        ...machine,
        hub,
        config,
      });
      const isEditable =
        task !== undefined && task.work.finishedAt === null && (stop !== undefined || task.work.withPerson !== null);
      if (isEditable) journal.append({ type: 'shell_opened', task: task.plan.id, role: role.name });
      const fate = isEditable
        ? 'The next `pilot run` takes your edits through the gate.'
        : 'No task is stopped, so edits here are not collected.';
      machine.observer.tell(`This is the sandbox of ${role.name}, on ${checkout.branch}. ${fate}`);
      return (await opened.sandbox.interact({ argv: SHELL }, terminal())).code;
    } finally {
      await sandboxes.close();
    }
  });
}
