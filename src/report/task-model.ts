import type { GateResult, StackReview } from '../core/format/records.js';
import type { ReviewResult } from '../core/format/results.js';
import { answeredFindings } from '../core/policy/review-findings.js';
import { describeEnding, hasFailed, verdictOf } from '../core/state/command-results.js';
import { finalFindings, mendOf } from '../core/state/final-review.js';
import {
  isSkipped,
  type Label,
  labelsOf,
  summaryOf,
  type TaskStatus,
  taskStatus,
  tipOf,
  workResults,
} from '../core/state/queries.js';
import type { Review, RunState, TaskState } from '../core/state/state.js';
import type { FileDiff } from './diff.js';

export interface ReportTask {
  id: string;
  platform: string;
  title: string;
  state: TaskStatus;
  /** The task that it was done with. */
  joined_to: string | null;
  /** The tasks that the designer put in its place. */
  split_into: string[];
  merged: boolean;
  /** How often it has been done again. */
  redone: number;
  /** What the person wrote with the last redo. */
  redo_note: string;
  amendments: string[];
  new_in_version: boolean;
  /** These three are null for a task that pilot has not started. */
  branch: string | null;
  start: string | null;
  commit: string | null;
  labels: Label[];
  summary: string;
  decisions: string[];
  files: FileDiff[];
  impl_lines: number;
  expected_impl_lines: number | null;
  gates: ReportGate[];
  reviews: ReportReview[];
}

export interface ReportGate {
  passed: boolean;
  final: boolean;
  findings: GateResult['findings'];
  commands: { command: string; failed: boolean; ending: string; output: string; is_cut: boolean; log: string }[];
  evidence: string[];
}

export interface ReportReview extends Pick<ReviewResult, 'verdict' | 'summary'> {
  number: number;
  role: string;
  doc: string;
  /** Set when the chosen changes were not made. */
  unmade: Review['unmade'];
  criteria: { text: string; met: boolean; evidence: string }[];
  findings: {
    title: string;
    path: string;
    line: number | null;
    detail: string;
    choices: string[];
    deferred: boolean;
  }[];
}

export function reportTaskOf(task: TaskState, state: RunState, files: FileDiff[], isNew: boolean): ReportTask {
  const { plan } = task;
  const work = isSkipped(task) ? null : task.work;
  return {
    id: plan.id,
    platform: plan.platform,
    title: plan.title,
    state: taskStatus(state, task),
    joined_to: task.joinedTo,
    split_into: task.parts.map(({ id }) => id),
    merged: state.merged.includes(plan.id),
    redone: task.earlier.length,
    redo_note: task.redoNote,
    amendments: task.work?.amendments.map(({ note }) => note) ?? [],
    new_in_version: isNew,
    branch: work?.branch ?? null,
    start: work?.start.branch ?? null,
    commit: work && tipOf(work),
    labels: work ? labelsOf(work) : [],
    summary: work ? summaryOf(work) : '',
    decisions: work ? [...new Set(workResults(work).flatMap(({ decisions }) => decisions))] : [],
    files: work === null ? [] : files,
    impl_lines: files.reduce((sum, { kind, added, removed }) => sum + (kind === 'impl' ? added + removed : 0), 0),
    expected_impl_lines: plan.expectedLines,
    gates: work?.gates.flatMap(({ result }) => (result === null ? [] : gateOf(result))) ?? [],
    reviews: work?.reviews.map((review) => reviewOf(review, plan.criteria)) ?? [],
  };
}

function gateOf({ passed, isFinal, findings, commands, trials }: GateResult): ReportGate {
  return {
    passed,
    final: isFinal,
    findings,
    commands: commands.map((run) => ({
      command: run.command,
      failed: hasFailed(run),
      ending: describeEnding(run),
      output: run.failures ? `${run.failures}\n\n[The output ends:]\n${run.output}` : run.output,
      is_cut: run.failures !== undefined,
      log: run.log,
    })),
    evidence: trials.map((trial) => verdictOf(trial).text),
  };
}

export function finalReviewView(review: StackReview, state: RunState): ReportReview {
  const left = finalFindings(state).map(({ title }) => title);
  const asked = { ...review, number: 1, document: '', answers: null, unmade: null };
  const findings = review.result.findings.map(({ title, path, line, detail }) => {
    const choices = left.includes(title) ? [] : [`mended by ${mendOf(state)?.plan.id}`];
    return { title, path, line, detail, choices, deferred: false };
  });
  return { ...reviewOf(asked, review.criteria), findings };
}

function reviewOf(review: Omit<Review, 'commit' | 'ticks' | 'problem'>, criteria: readonly string[]): ReportReview {
  const { number, role, document, result } = review;
  return {
    number,
    role,
    doc: document,
    unmade: review.unmade,
    verdict: result.verdict,
    summary: result.summary,
    criteria: result.criteria.map(({ number, met, evidence }) => ({ text: criteria[number - 1] ?? '', met, evidence })),
    findings: answeredFindings(review).map(({ finding: { title, path, line, detail }, choices, reply, deferred }) => ({
      title,
      path,
      line,
      detail,
      choices: reply === '' ? choices : [...choices, reply],
      deferred,
    })),
  };
}
