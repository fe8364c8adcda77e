import { defaultWorkResult, workResultSchema } from '../../agents/results.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome, Pin } from '../../core/format/records.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import { describeEnding, hasFailed } from '../../core/state/command-results.js';
import { startedTask } from '../../core/state/queries.js';
import { selectedBy } from '../../gate/select-commands.js';
import { UnusableTree } from '../../git/bundles.js';
import { swallow } from '../../support/debug.js';
import type { Context } from '../context.js';
import { commandRunner, nextLog } from '../deps.js';
import { pinTree, planIn } from '../workspace/pins.js';
import { type Attempted, attempt, finished } from './attempt.js';

/** `implement`, `rework`, `fix` and `amend`: an agent changes files, and pilot takes them however the attempt ended. */
export async function work(spec: AttemptSpec<string>, context: Context): Promise<Event[]> {
  const { task } = spec;
  const attempted = await attempt(spec, workResultSchema, defaultWorkResult(), context);
  const { reply, clone, commit } = attempted;
  let outcome: AttemptOutcome =
    'failure' in reply
      ? { kind: 'failed', failure: reply.failure }
      : { kind: reply.result.status === 'completed' ? 'worked' : 'escalated', result: reply.result };
  let pin: Pin | null = null;
  try {
    if (outcome.kind === 'worked') await format(task, attempted, context);
    context.observer.doing('taking the files');
    const start = startedTask(context.state(), task).work.start.commit;
    // The pin needs the plan, which can be read meanwhile.
    const [taken] = await Promise.all([clone.take(commit, start), planIn(start, context).catch(swallow)]);
    pin = await pinTree(task, taken, context, outcome.kind === 'worked' ? outcome.result.left_for_person : []);
  } catch (error) {
    if (!(error instanceof UnusableTree)) throw error;
    if (outcome.kind === 'worked') outcome = { kind: 'failed', failure: { cause: 'other', message: error.message } };
  }
  return [finished(spec, attempted, outcome, pin)];
}

/** Runs `gate.format` on the agent's files. A formatter that fails has met broken code, which the gate will find. */
async function format(task: string, { sandbox, clone, commit }: Attempted<unknown>, context: Context): Promise<void> {
  const { hub, config, observer } = context;
  const started = startedTask(context.state(), task);
  const isSelective = config.gate.format.some(({ paths }) => paths.length > 0);
  const paths = isSelective ? await hub.changedPaths(started.work.start.commit, await clone.takeTree(commit)) : [];
  const runner = commandRunner(nextLog(task, 'format', context), context);
  for (const command of config.gate.format.filter((each) => selectedBy(each, paths))) {
    const run = await runner.run(sandbox, command);
    if (hasFailed(run)) observer.warn(`The formatter \`${run.command}\` ${describeEnding(run)}. See ${run.log}.`);
  }
}
