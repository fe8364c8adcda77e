import type { ReviewResult, WorkResult } from '../agents/results.js';
import { describeEnding, hasFailed, verdictOf } from '../gate/endings.js';
import { answeredFindings } from '../review/findings.js';
import {
  type Label,
  labelsOf,
  type StartedTask,
  stackOf,
  summaryOf,
  taskStatus,
  tipOf,
  workResults,
} from '../state/queries.js';
import type { FileChange, GateResult } from '../state/records.js';
import type { Review, RunState } from '../state/state.js';
import { spendByTool } from '../usage/spend.js';
import { type Doubt, doubtsOf } from './doubts.js';

/** The page's facts, and the content of `report-N.json`. */
export interface Report {
  plan: string;
  name: string;
  title: string;
  version: number;
  scripted: boolean;
  started: string;
  created_at: string;
  progress: { done: number; total: number };
  costs: { tool: string; runs: number; cost_usd: number | null; tokens: number }[];
  doubts: Doubt[];
  tasks: ReportTask[];
  items: ReportItem[];
  /** The person's branch that the stack stands on. */
  base_branch: string;
}

export interface ReportTask {
  id: string;
  title: string;
  branch: string;
  start: string;
  commit: string;
  labels: Label[];
  summary: string;
  decisions: string[];
  files: FileChange[];
  gates: ReportGate[];
  reviews: ReportReview[];
}

export interface ReportGate {
  passed: boolean;
  final: boolean;
  findings: GateResult['findings'];
  commands: { command: string; failed: boolean; ending: string; output: string }[];
  evidence: string[];
}

export interface ReportReview extends Pick<ReviewResult, 'verdict' | 'summary'> {
  number: number;
  role: string;
  doc: string;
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

export type ReportItem = WorkResult['verification_items'][number] & { id: string; task: string };

export function reportOf(state: RunState, version: number): Report {
  const stack = stackOf(state);
  const statuses = state.tasks.map((task) => taskStatus(state, task)).filter((status) => status !== 'dropped');
  return {
    plan: state.planPath,
    name: state.name,
    title: state.inputs.title || state.name,
    version,
    scripted: state.script !== null,
    started: state.startedAt,
    created_at: state.updatedAt,
    progress: { done: statuses.filter((status) => status === 'done').length, total: statuses.length },
    costs: spendByTool(state).map(({ costUsd, ...same }) => ({ ...same, cost_usd: costUsd })),
    doubts: doubtsOf(state),
    tasks: stack.map(taskOf),
    items: stack.flatMap(itemsOf),
    base_branch: state.base.source,
  };
}

function taskOf({ plan, work }: StartedTask): ReportTask {
  return {
    id: plan.id,
    title: plan.title,
    branch: work.branch,
    start: work.start.branch,
    commit: tipOf(work),
    labels: labelsOf(work),
    summary: summaryOf(work),
    decisions: [...new Set(workResults(work).flatMap(({ decisions }) => decisions))],
    files: work.files,
    gates: work.gates.flatMap(({ result }) => (result === null ? [] : gateOf(result))),
    reviews: work.reviews.map((review) => reviewOf(review, plan.criteria)),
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
      output: run.output,
    })),
    evidence: trials.map((trial) => verdictOf(trial).text),
  };
}

function reviewOf(review: Review, criteria: readonly string[]): ReportReview {
  const { number, role, document, result } = review;
  return {
    number,
    role,
    doc: document,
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

/** A later step's item replaces an earlier one of the same title. */
function itemsOf({ plan, work }: StartedTask): ReportItem[] {
  const given = workResults(work).flatMap(({ verification_items, left_for_person }) => [
    ...verification_items,
    ...left_for_person.map((title) => ({
      kind: 'process' as const,
      title,
      target: '',
      steps: [],
      expected: 'The agent left this for you to do.',
    })),
  ]);
  const items = new Map(given.map((item) => [item.title, item]));
  return [...items.values()].map((item, index) => ({ ...item, id: `task/${plan.id}/${index + 1}`, task: plan.id }));
}
