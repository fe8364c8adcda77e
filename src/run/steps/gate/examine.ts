import type { Event } from '../../../core/format/events.js';
import type { GateFinding } from '../../../core/format/findings.js';
import type { CommandRun } from '../../../core/format/records.js';
import { blocks } from '../../../core/state/command-results.js';
import { blocking, trackedFindings } from '../../../core/state/finding-status.js';
import { gatedWith, lastOwnGate, pinOf, type StartedTask, startedTask } from '../../../core/state/queries.js';
import type { RunState, TaskWork } from '../../../core/state/state.js';
import { labelOf } from '../../../gate/commands.js';
import { planExam, readSubject } from '../../../gate/exam/exam.js';
import type { ExamDeps } from '../../../gate/exam/scope.js';
import type { GateDeps } from '../../../gate/run-gate-commands.js';
import { possibleCommands } from '../../../gate/select-commands.js';
import { readTaskChange } from '../../../gate/task-change.js';
import type { Context } from '../../context.js';
import { gateDeps, ledgerStoreOf, nextLog, unhookedIn } from '../../deps.js';
import { checkChange } from './check-change.js';

/** The extra runs that the task's last gate put off, so that its review need not wait for them. */
export async function examine(task: string, context: Context): Promise<Event[]> {
  const state = context.state();
  const started = startedTask(state, task);
  const { work } = started;
  const quiet = { ...context, observer: { ...context.observer, doing(): void {} } };
  const deps = examDeps(
    started,
    lastOwnGate(work)?.commands ?? [],
    gateDeps(nextLog(task, 'exam', context), quiet),
    context,
  );
  const change = await readTaskChange(context.hub, deps.before, deps.after, [state.base.planPath]);
  const checked = await checkChange(change, started, pinOf(work), context);
  const exam = await planExam(await readSubject(checked.context, deps), deps);
  const { findings = [], trials = [] } = (await exam.runTheRest?.()) ?? {};
  const own = sparingHandEdits(findings, work);
  return [{ type: 'examined', task, findings: own, trials, passed: blocking(trackedFindings(work, own)).length === 0 }];
}

/** A task's own Verify commands are left out, since they are meant to fail on the tree before it. */
export function examDeps(task: StartedTask, runs: readonly CommandRun[], deps: GateDeps, context: Context): ExamDeps {
  const state = context.state();
  const fine = runs.filter((run) => !blocks(run) && !run.isHidden);
  const platforms = gatedWith(task, state).map(({ platform }) => ({ platform, verify: [] }));
  return {
    ...deps,
    before: task.work.start.commit,
    after: pinOf(task.work).commit,
    commands: possibleCommands(context.config.gate, platforms).filter((command) =>
      fine.some((run) => run.command === labelOf(command)),
    ),
    durations: longestOf([...earlierRuns(state), ...runs]),
    excused: fine.filter(({ excused }) => excused).map(({ command }) => command),
    unhooked: unhookedIn(state),
    ledgers: ledgerStoreOf(context),
  };
}

function earlierRuns({ baseGate, tasks }: RunState): CommandRun[] {
  const gates = tasks.flatMap(({ work }) => work?.gates ?? []);
  return [...(baseGate?.commands ?? []), ...gates.flatMap(({ result }) => result?.commands ?? [])];
}

/** Earlier runs count too, since the task may have made the tests faster. */
function longestOf(runs: readonly CommandRun[]): Map<string, number> {
  const longest = new Map<string, number>();
  for (const { command, durationMs, timedOut } of runs)
    if (!timedOut) longest.set(command, Math.max(durationMs, longest.get(command) ?? 0));
  return longest;
}

/** What the person did to a test stands. It is reported, and no agent is asked to undo it. */
export function sparingHandEdits(findings: readonly GateFinding[], { handEdits }: TaskWork): GateFinding[] {
  const isTheirs = ({ path }: GateFinding): boolean =>
    handEdits.some(({ paths }) => path === null || paths.includes(path));
  return findings.map((finding) => (isTheirs(finding) ? { ...finding, weight: 'report' } : finding));
}
