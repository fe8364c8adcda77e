import type { Event } from '../../../core/format/events.js';
import { hasFailed } from '../../../core/state/command-results.js';
import { isOpen, isStarted } from '../../../core/state/queries.js';
import { labelOf } from '../../../gate/commands.js';
import { runGateCommands } from '../../../gate/run-gate-commands.js';
import { loadScanner } from '../../../gate/secrets.js';
import { possibleCommands } from '../../../gate/select-commands.js';
import type { Context } from '../../context.js';
import { gateDeps, keepLedgers } from '../../deps.js';
import { warmForNext } from '../../workspace/workspace.js';

/** Runs every command that a task could meet on the base, before any quota is spent. */
export async function gateBase(context: Context): Promise<Event[]> {
  const { config, run, observer } = context;
  const { tasks, base } = context.state();
  // A task's own Verify commands are meant to fail until it is done.
  const open = tasks.filter(isOpen).map(({ plan }) => ({ platform: plan.platform, verify: [] }));
  const wanted = possibleCommands(config.gate, open).filter(({ final }) => !final);
  observer.doing('gating the base');
  const commandPlan = { commands: wanted, retries: 1, ledger: 'trial' } as const;
  const onWaiting = (): void => {
    const first = tasks.find((task) => isOpen(task) && !task.plan.forPerson);
    if (first !== undefined && !tasks.some(isStarted)) warmForNext(first.plan.id, base.commit, context);
    // Both are slow to load, and every run needs them later.
    void Promise.allSettled([loadScanner(), import('../../../report/reporter.js')]);
  };
  const commands = await runGateCommands(base.commit, commandPlan, {
    ...gateDeps(`${run.copies}/logs/base`, context),
    onWaiting,
  });
  await keepLedgers(await context.hub.treeOf(base.commit), commands, context);

  const green = commands.filter((each) => !hasFailed(each)).map(({ command }) => command);
  const all = new Set([...commands.map(({ command }) => command), ...wanted.map(labelOf)]);
  return [{ type: 'base_gated', commands, red: [...all].filter((command) => !green.includes(command)) }];
}
