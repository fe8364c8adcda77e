import { PilotError } from '../../../support/errors.js';
import type { GateFinding } from '../../format/findings.js';
import type { Inputs, Stop, StopReason } from '../../format/records.js';
import type { Message } from '../../format/replies.js';
import { refersTo } from '../../state/finding-status.js';
import { findTask, isStarted, openCarried, openStops, stopNamed } from '../../state/queries.js';
import type { RunState, StopRecord } from '../../state/state.js';
import { answersTo } from '../review-findings.js';
import { isAboutEdits, readerAt, waivableIn } from './at-stops.js';
import { inputsVersion } from './effects.js';
import { needsApproval } from './ways-out.js';

// The flags of `pilot run` do not say which stop they mean, unless one is `--stop`. This works that out.

export interface ReplyFlags {
  approve: boolean;
  note: string | null;
  /** The ids of findings to waive. */
  allow: readonly string[];
  /** The `stopName` of the only stop that the others are about. */
  stop: string | null;
  /** No command was given: a waiting run looks at the files again, and every stop stays as it is. */
  isUnasked?: boolean;
}

/** The plan and the config as they are now, where that is not as the run has accepted them. */
export interface Edits {
  inputs: Inputs;
  touchPlan: boolean;
}

const DECISIONS: StopReason[] = [
  'escalated',
  'review_question',
  'review_limit',
  'budget',
  'feedback_approval',
  'human_task',
];

interface Situation {
  flags: ReplyFlags;
  state: RunState;
  edits: Edits | null;
  named: StopRecord | undefined;
  /** `-approve` goes to edits first, and then approves nothing else. */
  approves: boolean;
}

/** All that one `pilot run` says: `saved`, which the person has put in files, and then what its flags mean. */
export function messagesOf(
  flags: ReplyFlags,
  saved: readonly Message[],
  edits: Edits | null,
  state: RunState,
): Message[] {
  const named = flags.stop === null ? undefined : stopNamed(flags.stop, state);
  if (flags.stop !== null && named === undefined) throw unknownStop(flags.stop);
  const situation = { flags, state, edits, named, approves: flags.approve && edits === null };
  const addressed = addressedStops(situation).filter((stop) => !isAboutEdits(stop) && !keepsWaiting(stop, situation));
  const answered = openStops(state).filter((stop) => saved.some((message) => settles(message, stop, state)));
  const resumes = [...new Set([...addressed, ...answered])].map(
    (stop): Message => ({
      kind: 'resume',
      stop: state.stops.indexOf(stop),
      approve: addressed.includes(stop) && isApproved(stop, situation),
    }),
  );
  return [
    ...notes(addressed, situation),
    ...flags.allow.flatMap((id) => waiver(id, situation)),
    ...confirmations(situation),
    ...(edits !== null && flags.approve
      ? [{ kind: 'approve_edits', replaces: inputsVersion(state.inputs), inputs: edits.inputs } as const]
      : []),
    ...saved,
    ...resumes,
  ];
}

export function unknownFinding(id: string, known: readonly string[]): PilotError {
  const cure =
    known.length === 0 ? 'Leave out -allow: nothing waits to be waived.' : `These can be waived: ${known.join(', ')}.`;
  return new PilotError(`The gate has no open finding ${id}.`, cure);
}

export function unknownStop(name: string): PilotError {
  return new PilotError(`This run has no stop ${name}.`, 'See `pilot status` for the command of each stop.');
}

/** The narrowest reading wins. Only flags that fit no stop in particular resume them all. */
function addressedStops(situation: Situation): StopRecord[] {
  const { flags, state, edits, named, approves } = situation;
  if (flags.isUnasked) return [];
  if (named !== undefined) return state.stops.filter((stop) => stop === named);
  const open = openStops(state);
  const toApprove = approves ? open.filter(needsApproval) : [];
  if (flags.allow.length + toApprove.length + confirmations(situation).length > 0) {
    return open.filter((stop) => toApprove.includes(stop) || isAllowedAt(stop, situation));
  }
  // A service that starts the run again has decided nothing.
  const isBare = edits === null && flags.note === null && !flags.approve;
  if (isBare && state.mode.waits) return open.filter(({ reason }) => !DECISIONS.includes(reason));
  if (edits === null || flags.note !== null) return open;
  // An edit may be the cure for any stop, but it answers an agent's question only if nothing else was asked.
  return flags.approve ? open.filter(({ reason }) => reason !== 'escalated' || open.length === 1) : [];
}

/** Also for a finding that is waived already, as when the same command is given after a later stop of its task. */
function isAllowedAt(stop: Stop, { flags, state }: Situation): boolean {
  const work = findTask(state, stop.task)?.work;
  const carried = openCarried(state).flatMap(({ findings }) => findings);
  const isRetry = !needsApproval(stop) && stop.reason !== 'escalated';
  const own = work && isRetry ? [...waivable(state, stop.task).map(({ finding }) => finding), ...work.waived] : [];
  return flags.allow.some((id) => own.some(isNamed(id)) && !carried.some(isNamed(id)));
}

/** Approving an edit decides nothing about reviews that ran out, unless the edit allows more. */
function keepsWaiting({ reason }: Stop, { flags, state, edits }: Situation): boolean {
  if (reason !== 'review_limit' || edits === null || !flags.approve) return false;
  return edits.inputs.rules.maxReviews <= state.inputs.rules.maxReviews;
}

/** New tasks that wait for approval may be edited first. */
function isApproved({ reason }: Stop, { flags, edits, approves }: Situation): boolean {
  return approves || (flags.approve && reason === 'feedback_approval' && edits?.touchPlan === true);
}

/** Whether a saved answer is all that the stop waited for. */
function settles(message: Message, stop: StopRecord, state: RunState): boolean {
  if (message.kind === 'note') return message.stop === state.stops.indexOf(stop) && !needsApproval(stop);
  if (message.kind === 'tick')
    return stop.reason === 'human_task' && message.task.id === stop.task && message.task.done;
  if (message.kind !== 'answer_review' || stop.reason !== 'review_question' || message.task !== stop.task) return false;
  const review = findTask(state, stop.task)?.work?.reviews.at(-1);
  return message.problem !== null || !answersTo(review?.result.findings ?? [], message.ticks).includes(null);
}

/** A note is for the tasks that are resumed, or else for whichever agent comes next. */
function notes(addressed: readonly StopRecord[], { flags: { note }, state }: Situation): Message[] {
  if (note === null) return [];
  const stops = addressed.filter((stop) => readerAt(stop) !== null).map((stop) => state.stops.indexOf(stop));
  return (stops.length > 0 ? stops : [null]).map((stop) => ({ kind: 'note', stop, text: note }));
}

/** `-allow` says yes to a carried finding, and `-approve` to the answers that the agents gave themselves. */
function confirmations({ flags, state, named, approves }: Situation): Message[] {
  return state.carried.flatMap((stop, carried): Message[] => {
    const [finding] = stop.findings;
    const isYes = finding === undefined ? approves : flags.allow.some((id) => isNamed(id)(finding));
    return isYes && stop.clearedAt === null && (named ?? stop) === stop ? [{ kind: 'confirm', carried }] : [];
  });
}

function waiver(id: string, { state, named }: Situation): Message[] {
  const open = waivable(state, named?.task ?? null);
  const found = open.filter(({ finding }) => isNamed(id)(finding));
  if (found.length > 0) return found.map((each) => ({ kind: 'waive', ...each }));
  if (state.tasks.some(({ work }) => work?.waived.some(isNamed(id)))) return [];
  const known = [...open.map(({ finding }) => finding), ...openCarried(state).flatMap(({ findings }) => findings)];
  throw unknownFinding(
    id,
    known.map((finding) => finding.id),
  );
}

/** Those of one task, or with null of all. */
function waivable({ tasks }: RunState, task: string | null): { task: string; finding: GateFinding }[] {
  return tasks
    .filter(isStarted)
    .filter(({ plan }) => (task ?? plan.id) === plan.id)
    .flatMap(({ plan, work }) => waivableIn(work).map((finding) => ({ task: plan.id, finding })));
}

function isNamed(id: string): (finding: GateFinding) => boolean {
  return (finding) => refersTo({ finding: id }, finding);
}
