import type { AttemptEvent, Entry, TaskEvent as OwnEvent } from '../format/events.js';
import type { GateResult, HandEdit, Pin, Stop } from '../format/records.js';
import { withAmendmentsMade } from './amendments.js';
import { amendLast, foldAttempts } from './fold-attempts.js';
import { lastOwnGate, pinOf, tipOf, workResults } from './queries.js';
import type { Mark, Milestone, TaskState, TaskWork } from './state.js';

type TaskEvent = OwnEvent | AttemptEvent;
type EntryOf<Type extends TaskEvent['type']> = Entry<Extract<TaskEvent, { type: Type }>>;

export function foldTask(task: TaskState, entry: Entry<TaskEvent>): TaskState {
  if (entry.type === 'task_started') return { ...task, work: newWork(entry) };
  if (task.work === null) return task;
  const tips = entry.type === 'task_delivered' ? [...task.tips, tipOf(task.work)] : task.tips;
  return { ...task, tips, work: { ...task.work, ...changes(task.work, entry) } };
}

/** Work that has left the stack. Its reviews stand, and unless it is dropped it only has to join again. */
export function withLift(work: TaskWork, adopted: string[]): TaskWork {
  return {
    ...work,
    adopted: [...work.adopted, ...adopted],
    lane: null,
    finishedAt: null,
    ladderFrom: markOf(work),
    ...reach(work, 'lifted'),
  };
}

/** The task goes on as if the person had said yes. */
export function withCarried(task: TaskState, { reason, findings }: Stop): TaskState {
  const { work } = task;
  if (work === null || reason === 'review_question') return task;
  if (reason === 'escalated')
    return { ...task, work: { ...work, countFrom: { ...work.countFrom, attempts: work.attempts.length } } };
  return { ...task, work: { ...work, waived: [...work.waived, ...findings], ...reach(work, 'tree_taken') } };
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
      conflicted: stop.reason === 'conflict' && approved ? null : work.conflicted,
      unapproved: work.unapproved || (atReviewLimit && approved),
      ladderFrom: markOf(work),
      countFrom: {
        attempts: work.attempts.length,
        reviews: wantsReview ? work.reviews.length : work.countFrom.reviews,
      },
    },
  };
}

function newWork({ branch, start, lane, aheadOf = [], at }: EntryOf<'task_started'>): TaskWork {
  return {
    branch,
    lane,
    start,
    milestone: 'started',
    round: 0,
    pin: null,
    fallBackTo: { pin: null, attempts: 0, rungs: 0 },
    rungs: [],
    ladderFrom: { attempts: 0, rungs: 0 },
    aheadOf,
    headStart: null,
    notes: [],
    commits: [],
    beforeCommit: null,
    replay: null,
    conflicted: null,
    isBehind: false,
    isJoining: false,
    adopted: [],
    amendments: [],
    needsReview: false,
    isTickedInPlace: false,
    attempts: [],
    gates: [],
    reviews: [],
    waived: [],
    wips: [],
    withPerson: null,
    handEdits: [],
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
    case 'head_start_lost':
      return afterLostHeadStart(work, entry);
    case 'rung_taken':
      return afterRung(work, entry);
    case 'replan_skipped':
      return { rungs: amendLast(work.rungs, { isSkipped: true }) };
    case 'fix_given_up': {
      const reason = 'It could not pass the gate, so the work is as it was reviewed.';
      const reviews = amendLast(work.reviews, { unmade: { why: 'given_up', reason } });
      return { reviews, ...fallenBack(work), ...reach(work, 'tree_taken') };
    }
    case 'gate_started':
      return { gates: [...work.gates, { lane: work.lane ?? 0, result: null, startedAt: at, endedAt: null }] };
    case 'gate_finished':
      return {
        gates: amendLast(work.gates, { result: entry.result, endedAt: at }),
        ...reach(work, afterGate(entry.result)),
      };
    case 'replayed':
      return afterReplay(work, entry);
    case 'committed': {
      const { commits, fallBackTo, replay, conflicted, reviews, amendments } = work;
      return {
        ...afterCommit(work, entry.commits),
        beforeCommit: { commits, fallBackTo, replay, conflicted, reviews, amendments },
      };
    }
    case 'examined':
      return afterExam(work, entry);
    case 'review_ticked':
      return { reviews: amendLast(work.reviews, { ticks: entry.ticks, problem: entry.problem }) };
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
        : {
            withPerson: null,
            ...standingOn(entry.pin, work),
            conflicted: null,
            ...withHandEdit(work, entry.byHand, true),
            ...reach(work, 'tree_taken'),
          };
    case 'edits_clashed':
      // The shells' trees are on branches now, and a new round keeps a clone from bringing one back.
      return { withPerson: { wip: work.withPerson?.wip ?? null, shells: [] }, ...reach(work, work.milestone) };
    case 'task_finished':
      return { finishedAt: at, lane: null, isJoining: false, isBehind: false, ...reach(work, 'finished') };
    case 'task_delivered':
      return { isTickedInPlace: entry.isTickedInPlace, ...reach(work, 'delivered') };
  }
}

function afterRung(work: TaskWork, { rung: name, role, at }: EntryOf<'rung_taken'>): Partial<TaskWork> {
  const rungs = [
    ...work.rungs,
    { name, role, attempts: work.attempts.length, gates: work.gates.length, isSkipped: false, at },
  ];
  if (name === 'replan') return { rungs, ...reach(work, work.milestone) };
  return { rungs, ...fallenBack(work), ...reach(work, 'started') };
}

/** Nothing of it counts towards a limit, and its conversations end here. */
function afterLostHeadStart(work: TaskWork, { start }: EntryOf<'head_start_lost'>): Partial<TaskWork> {
  const { attempts, gates, headStart } = work;
  return {
    start,
    headStart: headStart && {
      ...headStart,
      status: 'lost',
      wasted: { attempts: attempts.length, gates: gates.length },
    },
    attempts: attempts.map((attempt) => ({ ...attempt, isDiscarded: true })),
    pin: null,
    fallBackTo: { pin: null, ...markOf(work) },
    ladderFrom: markOf(work),
    countFrom: { ...work.countFrom, attempts: attempts.length },
    commits: [],
    replay: null,
    conflicted: null,
    isBehind: false,
    isJoining: false,
    ...reach(work, 'started'),
  };
}

function markOf({ attempts, rungs }: TaskWork): Mark {
  return { attempts: attempts.length, rungs: rungs.length };
}

function standingOn(pin: Pin, work: TaskWork): Pick<TaskWork, 'pin' | 'fallBackTo'> {
  return { pin, fallBackTo: { pin, ...markOf(work) } };
}

function fallenBack({ attempts, fallBackTo }: TaskWork): Pick<TaskWork, 'pin' | 'attempts'> {
  return {
    pin: fallBackTo.pin,
    attempts: attempts.map((each, index) => (index < fallBackTo.attempts ? each : { ...each, isDiscarded: true })),
  };
}

function afterReplay(work: TaskWork, entry: EntryOf<'replayed'>): Partial<TaskWork> {
  const { start, lane, pin, replay, isEarly = false } = entry;
  const hasConflicts = replay.conflicts.length > 0;
  const wasReviewed = !isEarly && work.adopted.length === 0 && work.reviews.at(-1)?.commit === tipOf(work);
  const { headStart } = work;
  const catchesUp = headStart?.status === 'open' || headStart?.status === 'behind';
  return {
    start,
    lane,
    ...(catchesUp && {
      headStart: { ...headStart, status: 'replayed', wasted: { attempts: 0, gates: work.gates.length } },
    }),
    ...(isEarly && work.fallBackTo.pin === null ? { pin } : standingOn(pin, work)),
    // Work that has never passed simply goes on from its new start.
    replay: isEarly && !hasConflicts && replay.message === '' ? null : replay,
    conflicted: hasConflicts ? pin.tree : null,
    isBehind: false,
    commits: [],
    adopted: [],
    isJoining: !isEarly,
    ...(work.adopted.length === 0 ? {} : withHandEdit(work, entry.byHand, false)),
    reviews: wasReviewed ? amendLast(work.reviews, { commit: pin.commit }) : work.reviews,
    countFrom: { ...work.countFrom, attempts: work.attempts.length },
    // A conflict goes back to an agent as a failed gate does.
    ...reach(work, work.milestone === 'started' ? 'started' : hasConflicts ? 'gate_failed' : 'tree_taken'),
  };
}

/** The first release noted only that there was an edit. */
function withHandEdit(work: TaskWork, edit: HandEdit | undefined, isMend: boolean): Partial<TaskWork> {
  const { paths = [], subjects = [], findings = [] } = edit ?? {};
  return {
    handEdits: [...work.handEdits, { paths, subjects, findings, attempts: work.attempts.length, isMend }],
    waived: [...work.waived, ...findings],
  };
}

/** An amendment, and a replay that anyone had to mend, are reviewed afresh. */
function afterCommit(work: TaskWork, commits: string[]): Partial<TaskWork> {
  const isMended = work.replay !== null && work.replay.commits.at(-1) !== commits.at(-1);
  const amendments = withAmendmentsMade(work, commits.length > 0);
  const isAmended = commits.length > 0 && amendments.some((each, index) => each !== work.amendments[index]);
  const afresh = {
    needsReview: true,
    unapproved: false,
    countFrom: { ...work.countFrom, reviews: work.reviews.length },
  };
  return {
    commits: [...work.commits, ...commits],
    ...standingOn({ ...pinOf(work), commit: commits.at(-1) ?? tipOf(work) }, work),
    reviews: commits.length === 0 ? withDeclined(work) : work.reviews,
    replay: null,
    conflicted: null,
    amendments,
    ...(isMended || isAmended ? afresh : {}),
    ...reach(work, 'committed'),
  };
}

/** A fix that changed nothing. */
function withDeclined(work: TaskWork): TaskWork['reviews'] {
  const since = work.attempts.slice(work.fallBackTo.attempts);
  const result = workResults({ attempts: since }).at(-1);
  if (result === undefined || work.reviews.at(-1)?.commit !== tipOf(work)) return work.reviews;
  if (!since.some(({ step }) => step === 'fix') || work.reviews.at(-1)?.unmade !== null) return work.reviews;
  return amendLast(work.reviews, {
    unmade: { why: 'declined', reason: result.no_change_reason.trim() || result.summary },
  });
}

function afterExam(work: TaskWork, { findings, trials, passed }: EntryOf<'examined'>): Partial<TaskWork> {
  const due = lastOwnGate(work);
  const gates = work.gates.map((gate) => {
    const { result } = gate;
    if (result === null || result !== due) return gate;
    const all = { findings: [...result.findings, ...findings], trials: [...result.trials, ...trials] };
    return { ...gate, result: { ...result, ...all, passed, isExamDue: false } };
  });
  return passed ? { gates } : { gates, ...work.beforeCommit, ...reach(work, 'gate_failed') };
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
    ticks: [],
    problem: null,
    answers: null,
    unmade: null,
  };
  return { reviews: [...work.reviews, review], needsReview: false, ...reach(work, 'reviewed') };
}

function reach(work: TaskWork, milestone: Milestone): Pick<TaskWork, 'milestone' | 'round'> {
  return { milestone, round: work.round + 1 };
}
