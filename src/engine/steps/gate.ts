import { onBench } from '../../gate/bench.js';
import { hasFailed } from '../../gate/commands.js';
import type { Event } from '../../state/events.js';
import { pinOf, startedTask } from '../../state/queries.js';
import type { CommandRun } from '../../state/records.js';
import type { Context } from '../context.js';
import { benchScene, nextLog, taskCommands } from '../scenes.js';

/** Runs the task's commands on its newest tree, until one fails. */
export async function gate(task: string, context: Context): Promise<Event[]> {
  const started = startedTask(context.state(), task);
  const { commit, tree } = pinOf(started.work);
  const scene = benchScene(nextLog(started, 'gate', context), context);
  const wanted = taskCommands(started.plan, context.config);
  context.record({ type: 'gate_started', task });
  const commands =
    wanted.length === 0
      ? []
      : await onBench(commit, scene, async (run) => {
          const runs: CommandRun[] = [];
          for (const command of wanted) if (!runs.some(hasFailed)) runs.push(await run(command));
          return runs;
        });
  return [{ type: 'gate_finished', task, result: { tree, commands, passed: !commands.some(hasFailed) } }];
}
