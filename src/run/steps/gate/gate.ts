import type { Event } from '../../../core/format/events.js';
import type { GateResult } from '../../../core/format/records.js';
import { freeLane } from '../../../core/policy/lanes.js';
import { reviewerFor } from '../../../core/policy/review-rotation.js';
import { blocks, hasFailed } from '../../../core/state/command-results.js';
import { blocking, trackedFindings, withStatus } from '../../../core/state/finding-status.js';
import {
  gatedWith,
  isOffTheStack,
  isOpen,
  isStarted,
  pinOf,
  type StartedTask,
  startedTask,
} from '../../../core/state/queries.js';
import type { TaskWork } from '../../../core/state/state.js';
import { labelOf } from '../../../gate/commands.js';
import { type ExamSubject, readSubject } from '../../../gate/exam/exam.js';
import { readyForGate, runGateCommands } from '../../../gate/run-gate-commands.js';
import { possibleCommands, selectedBy, uncovered } from '../../../gate/select-commands.js';
import { readTaskChange } from '../../../gate/task-change.js';
import type { Change } from '../../../git/diff.js';
import { orElse, swallow } from '../../../support/debug.js';
import type { Context } from '../../context.js';
import { gateDeps, keepLedgers, nextLog, unhookedIn } from '../../deps.js';
import { readDiffAhead } from '../../prompts/diff-view.js';
import { roleNamed } from '../../roles.js';
import { warmForNext, warmForReview } from '../../workspace/workspace.js';
import { draftCommits } from '../commit.js';
import { checkChange } from './check-change.js';
import { examDeps } from './examine.js';
import { judgeByRunning } from './judge-by-running.js';

/** Checks the task's whole diff, runs its commands on its newest tree, and gathers evidence for the reviewer. */
export async function gate(task: string, context: Context): Promise<Event[]> {
  const { hub, config, observer } = context;
  const state = context.state();
  const started = startedTask(state, task);
  const { work } = started;
  const { commit, tree } = pinOf(work);
  const deps = gateDeps(nextLog(task, 'gate', context), context);
  context.record({ type: 'gate_started', task });

  context.sandboxes.gates.warm((sandbox) => readyForGate(commit, sandbox, deps));
  observer.doing('checking the diff');
  const change = await readTaskChange(hub, work.start.commit, commit, [state.base.planPath]);
  const checked = await checkChange(change, started, pinOf(work), context);
  const cases = trackedFindings(work, checked.findings);
  const unresolved = await unresolvedIn(change, work, context);
  const result = { ...emptyResult(tree), findings: checked.findings, unresolved };
  if (withStatus(cases, 'for_person').length + result.unresolved.length > 0)
    return [{ type: 'gate_finished', task, result }];

  const paths = change.files.flatMap(({ path, oldPath }) => [path, oldPath]);
  const selected = possibleCommands(config.gate, gatedWith(started, state)).filter(
    (command) => !command.final && selectedBy(command, paths),
  );
  let draft: Promise<string[] | null> | undefined;
  let subject: Promise<ExamSubject> | undefined;
  const subjectOnce = (): Promise<ExamSubject> =>
    (subject ??= readSubject(checked.context, { ...deps, before: work.start.commit, after: commit }));
  const onWaiting = (): void => {
    subjectOnce().catch(swallow);
    if (blocking(cases).length === 0) draft = lookAhead(started, context);
  };
  const commandPlan = {
    commands: selected,
    excused: state.baseGate?.red,
    retries: 1,
    ledger: 'keep',
    unhooked: unhookedIn(state),
  } as const;
  const runs = await runGateCommands(commit, commandPlan, { ...deps, onWaiting }).finally(() =>
    Promise.allSettled([draft, subject]),
  );
  await keepLedgers(tree, runs, context);
  const judged: Partial<GateResult> = runs.some(blocks)
    ? {}
    : await judgeByRunning(
        started,
        { ...checked, subject: await subjectOnce() },
        examDeps(started, runs, deps, context),
        context,
      );
  const commands = [...runs, ...(judged.commands ?? [])];
  const { findings = checked.findings } = judged;
  const passed = !commands.some(blocks) && blocking(trackedFindings(work, findings)).length === 0;

  // Only a command that passed here says anything about the files that it covers.
  const green = new Set(runs.filter((run) => !hasFailed(run)).map(({ command }) => command));
  const unverified = uncovered(
    change,
    selected.filter((command) => green.has(labelOf(command))),
  );
  const commits = passed ? await draft : null;
  return [
    { type: 'gate_finished', task, result: { ...result, ...judged, commands, unverified, passed } },
    ...(commits ? [{ type: 'committed', task, commits } as const] : []),
  ];
}

/** Runs the `final` commands on the top of the stack. The last task is still open, so a failure can be reworked. */
export async function gateFinal(task: string, context: Context): Promise<Event[]> {
  const state = context.state();
  const { commit, tree } = pinOf(startedTask(state, task).work);
  const deps = gateDeps(nextLog(task, 'gate', context), context);
  context.record({ type: 'gate_started', task });

  const changed = await context.hub.changedPaths(state.base.commit, commit);
  const plans = state.tasks.filter(isStarted).map(({ plan }) => plan);
  const wanted = possibleCommands(context.config.gate, plans).filter((each) => each.final && selectedBy(each, changed));
  const commandPlan = { commands: wanted, excused: state.baseGate?.red, retries: 1 };
  const commands = await runGateCommands(commit, commandPlan, deps);
  const result = { ...emptyResult(tree), isFinal: true, commands, passed: !commands.some(blocks) };
  return [{ type: 'gate_finished', task, result }];
}

function emptyResult(tree: string): GateResult {
  return {
    tree,
    isFinal: false,
    findings: [],
    commands: [],
    trials: [],
    unverified: [],
    unresolved: [],
    passed: false,
  };
}

/** While the commands run, does what a pass will call for. If that fails, the steps that follow meet the cause. */
async function lookAhead(task: StartedTask, context: Context): Promise<string[] | null> {
  const { plan, work } = task;
  const { tasks, mode } = context.state();
  const commits = await draftCommits(plan.id, context).catch(orElse(null));
  const tip = commits?.at(-1);
  const last = work.reviews.at(-1);
  const isReviewNext = last === undefined || (work.replay === null && last.result.verdict === 'request_changes');
  const reviewer = roleNamed(reviewerFor(context.config.reviewers, work.reviews.length + 1), context.config);
  if (tip !== undefined && isReviewNext) {
    warmForReview(task, tip, reviewer, context);
    await readDiffAhead(work.start.commit, tip, context);
  }
  const next = tasks.find((each) => isOpen(each) && each.work === null && !each.plan.forPerson);
  if (tip === undefined || next === undefined || mode.jobs > 1) return commits;
  // Ahead, it will start in another lane: that of the task below, whose agent may still be at work there.
  if (!mode.ahead) warmForNext(next.plan.id, tip, context);
  else if (isReviewNext && !isOffTheStack(startedTask(context.state(), plan.id).work))
    warmForNext(next.plan.id, tip, { ...context, sandboxes: context.sandboxes.inLane(freeLane(context.state())) });
  return commits;
}

/** A file that was deleted on one side and changed on the other has no markers, so leaving it alone settles nothing. */
async function unresolvedIn({ files }: Change, work: TaskWork, { hub }: Context): Promise<string[]> {
  const conflicts = work.replay?.conflicts ?? [];
  if (conflicts.length === 0) return [];
  const isMarker = ({ text }: { text: string }): boolean => /^(?:<{7}|>{7}) [0-9a-f]{7}/.test(text);
  const marked = files.filter(({ added }) => added.some(isMarker)).map(({ path }) => path);
  const touched = work.conflicted === null ? conflicts : await hub.changedPaths(work.conflicted, pinOf(work).tree);
  // A rename names paths that are in neither tree.
  const present = await hub.list(pinOf(work).tree, conflicts);
  return [...new Set([...marked, ...present.map(({ path }) => path).filter((path) => !touched.includes(path))])];
}
