import { onBench } from '../../gate/bench.js';
import { labelOf } from '../../gate/commands.js';
import { hasFailed } from '../../gate/endings.js';
import { loadScanner } from '../../gate/secrets.js';
import { possibleCommands } from '../../gate/select-commands.js';
import type { Event } from '../../state/events.js';
import { isOpen, isStarted } from '../../state/queries.js';
import type { Context } from '../context.js';
import { benchScene } from '../scenes.js';
import { warmForNext } from '../workplace.js';

/** Runs every command that a task could meet on the base, before any quota is spent. */
export async function gateBase(context: Context): Promise<Event[]> {
  const { config, runDir, observer } = context;
  const { tasks, base } = context.state();
  // A task's own Verify commands are meant to fail until it is done.
  const open = tasks.filter(isOpen).map(({ plan }) => ({ platform: plan.platform, verify: [] }));
  const wanted = possibleCommands(config.gate, open).filter(({ final }) => !final);
  observer.doing('gating the base');
  const programme = { commands: wanted, excused: [], patient: true, exhaustive: true };
  const onWaiting = (): void => {
    const first = tasks.find((task) => isOpen(task) && !task.plan.forPerson);
    if (first !== undefined && !tasks.some(isStarted)) warmForNext(first.plan.id, base.commit, context);
    // Both are slow to load, and every run needs them later.
    void Promise.allSettled([loadScanner(), import('../../report/reporter.js')]);
  };
  const commands = await onBench(base.commit, programme, { ...benchScene(`${runDir}/logs/base`, context), onWaiting });

  const green = commands.filter((run) => !hasFailed(run)).map(({ command }) => command);
  const all = new Set([...commands.map(({ command }) => command), ...wanted.map(labelOf)]);
  return [{ type: 'base_gated', commands, red: [...all].filter((command) => !green.includes(command)) }];
}
