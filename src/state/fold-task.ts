import type { AttemptEvent, Entry, TaskEvent as OwnEvent } from './events.js';
import { amendLast, foldAttempts } from './fold-attempts.js';
import { pinOf, tipOf } from './queries.js';
import type { GateResult, Stop } from './records.js';
import type { Milestone, TaskState, TaskWork } from './state.js';

type TaskEvent = OwnEvent | AttemptEvent;
type EntryOf<Type extends TaskEvent['type']> = Entry<Extract<TaskEvent, { type: Type }>>;

export function foldTask(task: TaskState, entry: Entry<TaskEvent>): TaskState {
  if (entry.type === 'task_started') return { ...task, work: newWork(entry) };
  return task.work === null ? task : { ...task, work: { ...task.work, ...changes(task.work, entry) } };
}

/** A cleared stop means trying its step again, with every limit counting from now. */
export function withFreshCounters(task: TaskState, stop: Stop, approved: boolean): TaskState {
  const { work } = task;
  if (work === null) return task;
  const atReviewLimit = stop.reason === 'review_limit';
  const wantsReview = atReviewLimit || (stop.reason === 'gate_finding' && stop.step === 'review');
  const beforeGate = work.gates.at(-1)?.result?.isFinal ? 'committed' : 'tree_taken';
  return {
    ...task,
    work: {
      ...work,
      ...(stop.step === 'gate' ? reach(work, beforeGate) : {}),
      unapproved: work.unapproved || (atReviewLimit && approved),
      countFrom: {
        attempts: work.attempts.length,
        reviews: wantsReview ? work.reviews.length : work.countFrom.reviews,
      },
    },
  };
}

function newWork({ branch, start, at }: EntryOf<'task_started'>): TaskWork {
  return {
    branch,
    start,
    milestone: 'started',
    round: 0,
    pin: null,
    commits: [],
    files: [],
    attempts: [],
    gates: [],
    reviews: [],
    waived: [],
    wips: [],
    withPerson: null,
    personEdits: 0,
    countFrom: { attempts: 0, reviews: 0 },
    unapproved: false,
    startedAt: at,
    finishedAt: null,
  };
}

function changes(work: TaskWork, entry: Exclude<Entry<TaskEvent>, { type: 'task_started' }>): Partial<TaskWork> {
  const { at } = entry;
  switch (entry.type) {
    case 'attempt_started':
    case 'conversation_known':
      return { attempts: foldAttempts(work, entry) };
    case 'attempt_finished':
      return {
        attempts: foldAttempts(work, entry),
        pin: entry.pin ?? work.pin,
        ...afterAttempt(work, entry),
      };
    case 'task_joined':
      return reach(work, 'started');
    case 'gate_started':
      return { gates: [...work.gates, { result: null, startedAt: at, endedAt: null }] };
    case 'gate_finished':
      return {
        gates: amendLast(work.gates, { result: entry.result, endedAt: at }),
        ...reach(work, afterGate(entry.result)),
      };
    case 'committed':
      return {
        commits: [...work.commits, entry.commit],
        pin: { ...pinOf(work), commit: entry.commit },
        files: entry.files,
        ...reach(work, 'committed'),
      };
    case 'review_answered':
      return { reviews: amendLast(work.reviews, { answers: entry.answers }), ...reach(work, 'answered') };
    case 'finding_waived':
      return { waived: [...work.waived, entry.finding] };
    case 'work_offered': {
      const others = work.wips.filter(({ branch }) => branch !== entry.wip.branch);
      return { wips: [...others, entry.wip], withPerson: { wip: entry.wip, shells: work.withPerson?.shells ?? [] } };
    }
    case 'shell_opened': {
      const { wip = null, shells = [] } = work.withPerson ?? {};
      return { withPerson: { wip, shells: [...new Set([...shells, entry.role])] } };
    }
    case 'edits_collected':
      return entry.pin === null
        ? { withPerson: null }
        : { withPerson: null, pin: entry.pin, personEdits: work.personEdits + 1, ...reach(work, 'tree_taken') };
    case 'edits_clashed':
      // The shells' trees are on branches now, and a new round keeps a clone from bringing one back.
      return { withPerson: { wip: work.withPerson?.wip ?? null, shells: [] }, ...reach(work, work.milestone) };
    case 'task_finished':
      return { finishedAt: at, ...reach(work, 'finished') };
    case 'task_delivered':
      return reach(work, 'delivered');
  }
}

function afterGate({ passed, isFinal }: GateResult): Milestone {
  if (!passed) return 'gate_failed';
  return isFinal ? 'committed' : 'gate_passed';
}

function afterAttempt(work: TaskWork, { outcome }: EntryOf<'attempt_finished'>): Partial<TaskWork> {
  if (outcome.kind === 'worked') return reach(work, 'tree_taken');
  if (outcome.kind !== 'reviewed') return {};
  const review = {
    number: work.reviews.length + 1,
    role: work.attempts.at(-1)?.role ?? '',
    commit: tipOf(work),
    result: outcome.result,
    document: outcome.document,
    answers: null,
  };
  return { reviews: [...work.reviews, review], ...reach(work, 'reviewed') };
}

function reach(work: TaskWork, milestone: Milestone): Pick<TaskWork, 'milestone' | 'round'> {
  return { milestone, round: work.round + 1 };
}
