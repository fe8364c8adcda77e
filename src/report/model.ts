import type { RequestedChange, Stop } from '../core/format/records.js';
import type { ReplyStatus } from '../core/policy/replies/queued.js';
import { clearingCommand, waysOut } from '../core/policy/replies/ways-out.js';
import { finalReviewOf } from '../core/state/final-review.js';
import { type HeadStarts, headStartsOf } from '../core/state/head-starts.js';
import { currentWait, listedTasks, openCarried, progressOf, stackOf, tipOf } from '../core/state/queries.js';
import { type Recoveries, recoveriesOf } from '../core/state/recovery.js';
import { spendByTool } from '../core/state/spend.js';
import type { Phase, RunState, TaskState, WaitRecord } from '../core/state/state.js';
import { currentVersion, standingReport } from '../core/state/versions.js';
import type { PlanSummary } from '../store/all-plans.js';
import type { PauseKind } from '../store/inbox.js';
import type { Verification } from '../store/page-answers.js';
import type { Activity } from './activity.js';
import { type ChecklistItem, checklistOf } from './checklist.js';
import type { FileDiff } from './diff.js';
import { type Doubt, doubtsOf } from './doubts.js';
import type { StopCard } from './stop-cards.js';
import { finalReviewView, type ReportReview, type ReportTask, reportTaskOf } from './task-model.js';
import { type QuotaSeries, quotaOf, type Span, spansOf } from './timeline.js';
import type { RunView } from './view.js';

/** All that a page shows. */
export interface Page {
  report: Report;
  /** A file has no server to take answers, and so no script either. */
  isServed: boolean;
  /** A link shows one stop, or one version of the report, and no way to anything else. */
  link: { stop: string | null } | null;
  /** Names the run in the browser's drafts. */
  key: string;
  /** How many replies there have been, which tells one reply from a later one in the same words. */
  seen: number;
  /** Changes when more than the first screen does. */
  stamp: string;
  isRunning: boolean;
  /** It outlives a pause, and so can be told to go on. */
  waitsForPerson: boolean;
  pauseAsked: PauseKind | null;
  /** The report is of a finished plan, and has no verdict yet. */
  takesVerdict: boolean;
  answers: Verification | null;
  cards: StopCard[];
  replies: (ReplyStatus & { title: string; canWithdraw: boolean })[];
  /** The redos, drops and amendments that have been asked for, and not begun. */
  requests: RequestedChange[];
  waits: WaitRecord[];
  /** The ids of the started tasks that a live run is not working on just now. */
  waitingTasks: string[];
  others: PlanSummary[];
  /** By task, the command that shows all of its diff. */
  diffCommands: ReadonlyMap<string, string>;
  activities: Activity[];
  /** As `data:` URLs, by file. */
  screenshots: ReadonlyMap<string, string>;
}

/** The page's facts, and the content of `report-N.json`. */
export interface Report extends Recoveries {
  plan: string;
  name: string;
  title: string;
  language: 'en' | 'ja';
  version: number;
  state: Phase;
  scripted: boolean;
  started: string;
  created_at: string;
  previous: { version: number; comment: string } | null;
  pause: string | null;
  waiting: WaitRecord | null;
  progress: { done: number; total: number; dropped: string[] };
  costs: { tool: string; runs: number; cost_usd: number | null; tokens: number }[];
  usage: QuotaSeries[];
  timeline: Span[];
  ahead: HeadStarts;
  stops: ReportStop[];
  doubts: Doubt[];
  final_review: ReportReview | null;
  constraints: string;
  tasks: ReportTask[];
  items: ChecklistItem[];
  branches: { task: string; title: string; branch: string; start: string; commit: string }[];
  preparation: {
    /** The person's branch that the stack stands on. */
    base: string;
    branch: string | null;
    setup: string[];
    /**
     * Set when both the stack and the person's copy have changed a tracked plan, so that git would refuse to switch or
     * merge: which of the two is whole.
     */
    whole_plan: 'branch' | 'yours' | null;
  };
}

export interface ReportStop extends Pick<Stop, 'task' | 'step' | 'reason' | 'role' | 'summary'> {
  details: string[];
  ways_out: string[];
  resume: string;
  /** `--keep-going` went past it. */
  carried: boolean;
  at: string;
  resumed_at: string | null;
}

export function isLive(phase: Phase): boolean {
  return phase === 'running' || phase === 'waiting';
}

/** `diffs` are by task. `now` matters only to a run that is going. */
export function reportOf(
  { state, config, phase, isRunning }: RunView,
  diffs: Map<string, FileDiff[]>,
  now: number,
): Report {
  const version = currentVersion(state);
  const end =
    isLive(phase) || (isRunning && phase === 'stopped')
      ? now
      : Date.parse(standingReport(state)?.at ?? state.updatedAt);
  const before = state.reports.findLast((each) => each.isFinal && each.version < version);
  const reported = new Set(before?.stack);
  // Agents have been at it since, as for a redo or an amendment.
  const isNew = ({ plan, work }: TaskState): boolean =>
    work !== null && (!reported.has(plan.id) || (work.attempts.at(-1) ?? work).startedAt > (before?.at ?? ''));
  const tasks = listedTasks(state).map((task) => reportTaskOf(task, state, diffs.get(task.plan.id) ?? [], isNew(task)));
  const verdict = state.verdicts.findLast((each) => each.version < version);
  const branches = stackOf(state).map(({ plan, work }) => ({
    task: plan.id,
    title: plan.title,
    branch: work.branch,
    start: work.start.branch,
    commit: tipOf(work),
  }));
  const carried = openCarried(state);
  const archive = state.spec.archive?.branch;
  if (archive)
    branches.push({
      task: 'archive',
      title: 'Archive the OpenSpec change',
      start: branches.at(-1)?.branch ?? '',
      ...archive,
    });
  const review = finalReviewOf(state);
  return {
    plan: state.planPath,
    name: state.name,
    title: state.inputs.title || state.name,
    language: state.inputs.language,
    version,
    state: phase,
    scripted: state.script !== null,
    started: state.startedAt,
    created_at: new Date(end).toISOString(),
    previous: verdict ? { version: verdict.version, comment: verdict.comment } : null,
    pause: state.pause,
    waiting: (phase === 'waiting' && currentWait(state, now)) || null,
    progress: progressOf(state),
    costs: spendByTool(state).map(({ costUsd, ...same }) => ({ ...same, cost_usd: costUsd })),
    usage: quotaOf(state),
    timeline: spansOf(state, end, isLive(phase)),
    ...recoveriesOf(state, end),
    ahead: headStartsOf(state),
    stops: [...state.stops, ...carried].map((stop) => {
      const { task, step, reason, role, summary, evidence, at, clearedAt } = stop;
      const ways = {
        ways_out: waysOut(stop, carried.includes(stop)),
        resume: clearingCommand(stop, state, state.planPath),
        carried: carried.includes(stop),
      };
      return { task, step, reason, role, summary, details: evidence, ...ways, at, resumed_at: clearedAt };
    }),
    doubts: doubtsOf(state, config),
    final_review: review && finalReviewView(review, state),
    constraints: state.inputs.constraints,
    tasks,
    items: checklistOf(state, config, version),
    branches,
    preparation: {
      base: state.base.source,
      branch: branches.at(-1)?.branch ?? null,
      setup: config.report.setup,
      whole_plan: wholePlan(state),
    },
  };
}

function wholePlan(state: RunState): Report['preparation']['whole_plan'] {
  if (state.inputs.ticks === 'in_commits') return state.phases.length > 0 ? 'branch' : null;
  return stackOf(state).some(({ work }) => !work.isTickedInPlace) ? 'yours' : null;
}
