import type { Stop } from '../core/format/records.js';
import { clearingCommand, waysOut } from '../core/policy/ways-out.js';
import { finalReviewOf } from '../core/state/final-review.js';
import { currentWait, listedTasks, openCarried, stackOf, tipOf } from '../core/state/queries.js';
import { type Recoveries, recoveriesOf } from '../core/state/recovery.js';
import { spendByTool } from '../core/state/spend.js';
import type { Phase, RunState, WaitRecord } from '../core/state/state.js';
import { currentVersion, standingReport } from '../core/state/versions.js';
import type { Replies, Verification } from '../store/page-answers.js';
import type { Activity } from './activity.js';
import { type ChecklistItem, checklistOf } from './checklist.js';
import type { FileDiff } from './diff.js';
import { type Doubt, doubtsOf } from './doubts.js';
import type { Question } from './questions.js';
import { finalReviewView, type ReportReview, type ReportTask, taskOf } from './task-model.js';
import { type QuotaSeries, quotaOf, type Span, spansOf } from './timeline.js';
import type { RunView } from './view.js';

/** All that a page shows. */
export interface Page {
  report: Report;
  /** A file has no server to take answers, and so no script either. */
  isServed: boolean;
  answers: Verification | null;
  replies: Replies;
  questions: Question[];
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
  progress: { done: number; total: number };
  costs: { tool: string; runs: number; cost_usd: number | null; tokens: number }[];
  usage: QuotaSeries[];
  timeline: Span[];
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
export function reportOf({ state, config, phase }: RunView, diffs: Map<string, FileDiff[]>, now: number): Report {
  const version = currentVersion(state);
  const end = isLive(phase) ? now : Date.parse(standingReport(state)?.at ?? state.updatedAt);
  const reported = new Set(state.reports.findLast((each) => each.isFinal && each.version < version)?.stack);
  const tasks = listedTasks(state).map((task) =>
    taskOf(task, state, diffs.get(task.plan.id) ?? [], task.work !== null && !reported.has(task.plan.id)),
  );
  const counted = tasks.filter((task) => task.state !== 'dropped' && task.split_into.length === 0);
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
    progress: { done: counted.filter((task) => task.state === 'done').length, total: counted.length },
    costs: spendByTool(state).map(({ costUsd, ...same }) => ({ ...same, cost_usd: costUsd })),
    usage: quotaOf(state),
    timeline: spansOf(state, end, isLive(phase)),
    ...recoveriesOf(state, end),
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
