import type { GateFinding } from '../core/format/findings.js';
import type { StopReason } from '../core/format/records.js';
import { answerCommand, clearingCommand, waysOut } from '../core/policy/replies/ways-out.js';
import { findTask, needsPerson, stopName } from '../core/state/queries.js';
import type { RunState, StopRecord } from '../core/state/state.js';
import { type FileDiff, isAbout } from './diff.js';
import type { OpenReview } from './questions.js';
import type { ReportTask } from './task-model.js';
import type { RunView } from './view.js';

/** An open stop, and how the page can settle it. */
export interface StopCard {
  /** Its `stopName`. */
  name: string;
  stop: StopRecord;
  isCarried: boolean;
  /** A reply that settles it is queued. */
  isAnswered: boolean;
  /** The evidence that is not about a finding. */
  details: string[];
  findings: { finding: GateFinding; text: string; files: FileDiff[]; isWaived: boolean }[];
  review: OpenReview | null;
  logs: string[];
  /** The first is the usual one. */
  buttons: Button[];
  /** The label of its field for the agent, if an agent will read one. */
  noteLabel: string | null;
  /** How often its task has been redone. Null when that cannot be redone or dropped from here. */
  redos: number | null;
  waysOut: string[];
  command: string;
}

export type Button = [action: 'answer' | 'retry' | 'approve' | 'confirm', label: string];

const RETRY: Button = ['retry', 'Try again'];
const EDITS: Button[] = [
  ['approve', 'Accept the change'],
  ['retry', 'I have undone it'],
];
const BUTTONS: Record<StopReason, Button[]> = {
  plan_changed: EDITS,
  config_changed: EDITS,
  base_broken: [RETRY, ['approve', 'Go on in spite of it']],
  protected_area: [['answer', 'Send it back with my note'], RETRY],
  gate_finding: [['answer', 'Send it back with my note'], RETRY],
  gate_failed: [RETRY],
  escalated: [
    ['answer', 'Send my answer'],
    ['retry', 'Let the agent decide'],
  ],
  review_question: [['answer', 'Send my answer']],
  review_limit: [
    ['approve', 'Finish it, labelled unapproved'],
    ['retry', 'Review it again'],
  ],
  agent_failed: [RETRY],
  timeout: [RETRY],
  auth: [RETRY],
  budget: [
    ['approve', 'Allow as much again'],
    ['retry', 'I have raised the budget'],
  ],
  human_task: [['approve', 'I have done it']],
  feedback_approval: [['approve', 'Run these tasks']],
  conflict: [RETRY],
};

/** `replied` is the state once the queued replies are taken. */
export function stopCardsOf(
  { state, isRunning }: RunView,
  replied: RunState,
  tasks: readonly ReportTask[],
  reviews: readonly OpenReview[],
): StopCard[] {
  const stillOpen = needsPerson(replied).map((stop) => stopName(stop, replied));
  return needsPerson(state).map((stop) => {
    const name = stopName(stop, state);
    const isCarried = state.carried.includes(stop);
    const task = findTask(state, stop.task);
    const files = tasks.find(({ id }) => id === stop.task)?.files ?? [];
    const waived = findTask(replied, stop.task)?.work?.waived ?? [];
    // Each finding has one piece of the evidence, and those come last.
    const own = stop.evidence.length - stop.findings.length;
    const isLeaving = replied.restackRequests.some((each) => each.task === stop.task && each.kind !== 'amend');
    return {
      name,
      stop,
      isCarried,
      isAnswered: !stillOpen.includes(name) || isLeaving,
      details: stop.evidence.slice(0, own).filter((text) => text.trim() !== ''),
      findings: stop.findings.map((finding, index) => ({
        finding,
        text: stop.evidence[own + index] ?? finding.message,
        // The page may be on a phone on a train, and the finding itself hides the secret.
        files: finding.check === 'secret' ? [] : filesBehind(finding, files),
        isWaived: !isCarried && waived.some(({ id }) => id === finding.id),
      })),
      review: reviews.find((review) => state.stops[review.stop] === stop) ?? null,
      logs: logsOf(state).filter((log) => stop.evidence.some((text) => text.includes(`Log: ${log}`))),
      buttons: isCarried ? [['confirm', 'Yes, keep it so']] : buttonsFor(stop),
      noteLabel: noteLabelOf(stop, isCarried),
      redos: task?.work && task.joinedTo === null ? task.earlier.length : null,
      waysOut: waysOut(stop, isCarried),
      command: (isRunning ? answerCommand : clearingCommand)(stop, state, state.planPath),
    };
  });
}

/** The files that a finding names. One about the size of the task is about all of them. */
function filesBehind(finding: Pick<GateFinding, 'path' | 'evidence'>, files: readonly FileDiff[]): FileDiff[] {
  const named = files.filter(({ path }) => isAbout(finding, path));
  return named.length === 0 && finding.path === null ? [...files] : named;
}

/** The logs that the journal names, which are all that the server hands out. */
export function logsOf({ baseGate, tasks, own }: RunState): string[] {
  const works = tasks.flatMap(({ work }) => work ?? []);
  return [
    ...(baseGate?.commands ?? []),
    ...works.flatMap(({ gates }) => gates.flatMap(({ result }) => result?.commands ?? [])),
    ...[own, ...works].flatMap(({ attempts }) => attempts),
  ].map(({ log }) => log);
}

function buttonsFor({ reason, step, findings }: StopRecord): Button[] {
  if (reason === 'conflict' && step === 'gate') return [RETRY, ['approve', 'The files are right as they stand']];
  return reason === 'gate_finding' && findings.length === 0 ? [RETRY] : BUTTONS[reason];
}

function noteLabelOf({ reason, role }: StopRecord, isCarried: boolean): string | null {
  if (isCarried) return 'What to do differently, if it is to be done again';
  if (role === null || reason === 'review_question') return null;
  return reason === 'escalated' ? 'Your answer' : 'A note for the agent';
}
