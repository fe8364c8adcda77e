import { join } from 'node:path';
import { nextStep } from '../../core/policy/decide-task.js';
import { phaseOf, waitingTasks } from '../../core/policy/phase.js';
import { describeReply, type ReplyStatus, wordsOf } from '../../core/policy/replies/queued.js';
import { describeHeadStarts, headStartsOf } from '../../core/state/head-starts.js';
import {
  currentWait,
  currentWaits,
  findTask,
  isOpen,
  isSkipped,
  isStarted,
  labelsOf,
  listedTasks,
  nameOf,
  needsPerson,
  openStop,
  progressOf,
  stopName,
  taskStatus,
} from '../../core/state/queries.js';
import { describeRecoveries, type Recoveries, recoveriesOf } from '../../core/state/recovery.js';
import { describeSpend, spendByTool } from '../../core/state/spend.js';
import type { Phase, RunState, TaskState } from '../../core/state/state.js';
import type { PlanSummary } from '../../store/all-plans.js';
import { counted, indent, localTime, oneLine, plain, shellWord } from '../../support/text.js';
import { fromHere } from '../paths.js';
import { describeHalts, describeRefusals, replyCommand, resumeCommand, runCommand } from './stops.js';
import { table } from './table.js';

/** What the journal does not know. */
interface Facts {
  root: string;
  isRunning: boolean;
  /** pilot's branches that are gone from the repository. */
  deleted: string[];
  replies: ReplyStatus[];
  /** When a pilot that is alive will start it. */
  starts: string | null;
}

/** The value of `pilot status --json`. Its keys are public. */
export function statusOf(state: RunState, { root, isRunning, deleted, replies, starts }: Facts): object {
  const report = state.reports.at(-1);
  return {
    plan: state.planPath,
    name: state.name,
    state: phaseOf(state, isRunning, Date.now()),
    live: isRunning,
    starts,
    scripted: state.script !== null,
    base: { branch: state.base.branch, commit: state.base.commit },
    tasks: listedTasks(state).map((task) => ({
      id: task.plan.id,
      written_id: task.plan.writtenId ?? task.plan.id,
      title: task.plan.title,
      state: taskStatus(state, task),
      branch: workBranchOf(findTask(state, task.joinedTo) ?? task),
      step: stepOf(state, task),
      lane: task.work?.lane ?? null,
      merged: state.merged.includes(task.plan.id),
      split_into: task.parts.map(({ id }) => id),
      ahead_of: task.work?.aheadOf ?? [],
      builds_on: buildsOn(task),
      reviews: task.work?.reviews.length ?? 0,
      labels: task.work === null ? [] : labelsOf(task.work),
    })),
    stops: needsPerson(state).map((stop) => ({
      carried: state.carried.includes(stop),
      task: stop.task,
      step: stop.step,
      reason: stop.reason,
      role: stop.role,
      summary: stop.summary,
      evidence: stop.evidence,
      name: stopName(stop, state),
      resume: (isRunning ? replyCommand : resumeCommand)(stop, state, root),
      wip: findTask(state, stop.task)?.work?.withPerson?.wip?.branch ?? null,
      findings: stop.findings,
    })),
    replies: replies.map(({ message, status, reason }) => ({
      about: describeReply(message, state),
      status,
      reason,
      texts: wordsOf(message),
    })),
    waiting: isRunning ? (currentWait(state, Date.now()) ?? null) : null,
    ...recoveriesIn(state, isRunning),
    ahead: headStartsOf(state),
    costs: spendByTool(state).map(({ costUsd, ...same }) => ({ ...same, cost_usd: costUsd })),
    deleted_branches: deleted,
    refused_hosts: state.refusedHosts,
    report: report === undefined ? null : join(root, report.path),
    updated_at: state.updatedAt,
  };
}

export function describeStatus(state: RunState, { root, isRunning, deleted, replies, starts }: Facts): string {
  const phase = phaseOf(state, isRunning, Date.now());
  const { done, total, dropped } = progressOf(state);
  const plan = fromHere(root, state.planPath);
  const heading = `${oneLine(plan)}: ${PHASE_WORDS[phase]}${isRunning && state.mode.waits && !['running', 'waiting'].includes(phase) ? ', and waiting for you' : ''}${state.script === null ? '' : ' (scripted model)'}`;
  const progress = `${done} of ${counted(total, 'task')} done${dropped.length > 0 ? `, and ${oneLine(dropped.join(', '), 200)} dropped` : ''}. Last change: ${localTime(state.updatedAt)}`;
  const waiting = isRunning ? waitingTasks(state) : [];
  const rows = listedTasks(state).map((task) => {
    const step = stepOf(state, task);
    const labels = task.work === null ? [] : labelsOf(task.work);
    const stage = state.merged.includes(task.plan.id) ? 'merged' : taskStatus(state, task);
    const doing = !isRunning ? 'under way' : waiting.includes(task.plan.id) ? 'waiting' : 'running';
    const word = stage === 'running' ? doing : stage;
    const lane = stage === 'running' && isRunning && state.mode.jobs > 1 ? [`lane ${(task.work?.lane ?? 0) + 1}`] : [];
    if (isSkipped(task)) return [nameOf(task.plan), 'skipped by you', '', oneLine(task.plan.title, 70)];
    if (task.parts.length > 0) return [nameOf(task.plan), `${word}, split`, '', oneLine(task.plan.title, 70)];
    const status = [
      word,
      ...(step === null ? labels : [step]),
      ...lane,
      ...(buildsOn(task) === null ? [] : [`on ${buildsOn(task)}`]),
      ...(task.work?.aheadOf.map((id) => `ahead of ${id}`) ?? []),
    ].join(', ');
    return [nameOf(task.plan), status, task.work?.branch ?? '', oneLine(task.plan.title, 70)];
  });
  const report = state.reports.at(-1);
  const waits = isRunning ? currentWaits(state, Date.now()) : [];
  const told = replies.filter(
    ({ status }, index) => status === 'queued' || (status === 'refused' && index === replies.length - 1),
  );
  const recoveries = describeRecoveries(recoveriesIn(state, isRunning)).map(({ task, text }) => [task ?? '', text]);
  const spent = spendByTool(state)
    .filter(({ tokens, costUsd }) => tokens > 0 || costUsd !== null)
    .map(describeSpend);
  const madeUp = state.script === null ? '' : '. The scripted model makes these figures up.';
  return [
    [heading, progress, ...(spent.length === 0 ? [] : [`Spent: ${spent.join('; ')}${madeUp}`])].join('\n'),
    ...(starts ? [`It ${starts}. \`pilot pause ${shellWord(oneLine(plan))}\` calls that off.`] : []),
    ...waits.map(({ until, reason }) => `Waiting until ${localTime(until)}: ${reason}.`),
    table(rows),
    ...[describeHeadStarts(headStartsOf(state)) ?? []].flat(),
    ...(recoveries.length === 0 ? [] : [`Waits and further tries:\n${table(recoveries)}`]),
    ...(deleted.length === 0
      ? []
      : [`Deleted from your repository: ${deleted.join(', ')}.\n\`pilot run\` brings back those that are not merged.`]),
    ...describeRefusals(state),
    ...describeHalts(state, root, isRunning),
    ...told.map((reply) => describeReplyStatus(reply, state, root, isRunning)),
    ...(phase === 'interrupted' && needsPerson(state).length === 0
      ? [`Resume with:\n  ${runCommand(state, root)}`]
      : []),
    ...(report === undefined ? [] : [`Report: ${join(root, report.path)}`]),
  ].join('\n\n');
}

export function describeReplyStatus(
  { message, status, reason }: ReplyStatus,
  state: RunState,
  root: string,
  isRunning: boolean,
): string {
  const next = isRunning
    ? 'The run takes it after its current step.'
    : `No run is alive, so the next takes it:\n  ${runCommand(state, root)}`;
  const kept = wordsOf(message).map((text) => `\nYou wrote:\n${indent(text, '  | ')}`);
  const more = { taken: '', queued: ` ${next}`, refused: ` ${reason}${kept.join('')}` };
  return plain(`${describeReply(message, state)} is ${status}.${more[status]}`);
}

export function describePlans(plans: readonly PlanSummary[]): string {
  if (plans.length === 0) return 'No plan has been run on this machine.';
  const words = { ...PHASE_WORDS, awaiting_check: 'ready to check', queued: 'queued', unreadable: 'unreadable' };
  const lines = table(
    plans.map(({ key, repository, plan, state, live, done, total }) => [
      `${words[state]}${live && ['stopped', 'paused'].includes(state) ? ', alive' : ''}`,
      key === null ? '' : `${done}/${total}`,
      oneLine(join(repository, plan)),
    ]),
  ).split('\n');
  return plans
    .flatMap(({ needs, note }, index) => [
      lines[index],
      ...[...needs, ...(note === null ? [] : [note])].map((text) => `      ${oneLine(text, 200)}`),
    ])
    .join('\n');
}

const PHASE_WORDS: Record<Phase, string> = {
  running: 'running',
  waiting: 'waiting',
  paused: 'paused',
  interrupted: 'interrupted',
  stopped: 'stopped',
  awaiting_check: 'finished, for you to check in `pilot report`',
  verified: 'verified',
};

/** The unfinished task that it was started on. */
function buildsOn(task: TaskState): string | null {
  const headStart = task.work?.headStart;
  return headStart?.status === 'open' && isOpen(task) ? headStart.on : null;
}

function workBranchOf(task: TaskState): string | null {
  return isSkipped(task) ? null : (task.work?.branch ?? null);
}

function recoveriesIn(state: RunState, isRunning: boolean): Recoveries {
  return recoveriesOf(state, isRunning ? Date.now() : Date.parse(state.updatedAt));
}

function stepOf(state: RunState, task: TaskState): string | null {
  const status = taskStatus(state, task);
  if (status === 'stopped') return openStop(state, task.plan.id)?.step ?? null;
  const next = status === 'running' && isStarted(task) && task.joinedTo === null ? nextStep(task, state) : undefined;
  return next?.kind === 'attempt' ? next.step : (next?.kind ?? null);
}
