import type { Event } from '../../core/format/events.js';
import { blocks } from '../../core/state/command-results.js';
import { isStarted, pinOf, startedTask } from '../../core/state/queries.js';
import { runGateCommands } from '../../gate/run-gate-commands.js';
import { possibleCommands, selectedBy } from '../../gate/select-commands.js';
import type { Context } from '../context.js';
import { gateDeps, nextLog } from '../deps.js';

/** Runs the `final` commands on the top of the stack. The last task is still open, so a failure can be reworked. */
export async function gateFinal(task: string, context: Context): Promise<Event[]> {
  const { hub, config } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { commit, tree } = pinOf(started.work);
  const deps = gateDeps(nextLog(task, 'gate', context), context);
  context.record({ type: 'gate_started', task });

  const changed = await hub.changedPaths(state.base.commit, commit);
  const plans = state.tasks.filter(isStarted).map(({ plan }) => plan);
  const wanted = possibleCommands(config.gate, plans).filter(
    (command) => command.final && selectedBy(command, changed),
  );
  const excused = state.baseGate?.red ?? [];
  const commands = await runGateCommands(
    commit,
    { commands: wanted, excused, retryOnce: true, exhaustive: false },
    deps,
  );
  const result = {
    tree,
    isFinal: true,
    findings: [],
    commands,
    trials: [],
    unverified: [],
    unresolved: [],
    passed: !commands.some(blocks),
  };
  return [{ type: 'gate_finished', task, result }];
}
