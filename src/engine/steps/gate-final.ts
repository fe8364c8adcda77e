import { onBench } from '../../gate/bench.js';
import { blocks } from '../../gate/endings.js';
import { possibleCommands, selectedBy } from '../../gate/select-commands.js';
import type { Event } from '../../state/events.js';
import { isStarted, pinOf, startedTask } from '../../state/queries.js';
import type { Context } from '../context.js';
import { benchScene, nextLog } from '../scenes.js';

/** Runs the `final` commands on the top of the stack. The last task is still open, so a failure can be reworked. */
export async function gateFinal(task: string, context: Context): Promise<Event[]> {
  const { hub, config } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { commit, tree } = pinOf(started.work);
  const scene = benchScene(nextLog(task, 'gate', context), context);
  context.record({ type: 'gate_started', task });

  const changed = await hub.changedPaths(state.base.commit, commit);
  const plans = state.tasks.filter(isStarted).map(({ plan }) => plan);
  const wanted = possibleCommands(config.gate, plans).filter(
    (command) => command.final && selectedBy(command, changed),
  );
  const excused = state.baseGate?.red ?? [];
  const commands = await onBench(commit, { commands: wanted, excused, patient: true, exhaustive: false }, scene);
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
