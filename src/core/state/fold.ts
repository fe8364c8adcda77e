import type { AttemptEvent, Entry, RunEvent, RunStarted, TaskEvent } from '../format/events.js';
import type { Stop } from '../format/records.js';
import type { PlanTask } from '../format/tasks.js';
import { hasFailed } from './command-results.js';
import { amendLast, foldAttempts, foldOutages } from './fold-attempts.js';
import { withMend, withMendGivenUp, withSplit } from './fold-own-tasks.js';
import { matchTasks, withJoined } from './fold-plan.js';
import { foldRestack } from './fold-restack.js';
import { foldTask, withCarried, withFreshCounters } from './fold-task.js';
import { withHeadStart, withHeadStartsSettled } from './head-starts.js';
import { findTask, isSkipped, isStarted, openStop } from './queries.js';
import type { RunState, TaskState } from './state.js';
import { stackSubject } from './versions.js';

export function initialState({ at, name, project, planPath, script, base, inputs, mode }: Entry<RunStarted>): RunState {
  return {
    name,
    project,
    planPath,
    script,
    base: { ...base, planPath, tips: [] },
    mode,
    inputs,
    baseGate: null,
    tasks: matchTasks([], inputs.tasks),
    stack: [],
    queue: [],
    merged: [],
    restackRequests: [],
    replies: [],
    confirmedEdits: null,
    stops: [],
    carried: [],
    own: { round: 0, attempts: [], countFrom: { attempts: 0, reviews: 0 } },
    notes: [],
    pause: null,
    waits: [],
    outages: {},
    quota: [],
    budgetFromUsd: 0,
    refusedHosts: [],
    stackReview: null,
    spec: { tips: [], problems: null, archive: null },
    reports: [],
    verdicts: [],
    phases: [],
    startedAt: at,
    resumedAt: at,
    updatedAt: at,
  };
}

/** The state after one more event. It changes neither argument. */
export function fold(state: RunState, entry: Entry): RunState {
  return { ...state, ...changes(state, entry), updatedAt: entry.at };
}

function changes(state: RunState, entry: Entry): Partial<RunState> {
  switch (entry.type) {
    case 'run_started':
      return initialState(entry);
    case 'run_resumed':
      return {
        planPath: entry.planPath,
        script: entry.script,
        mode: entry.mode,
        resumedAt: entry.at,
        pause: null,
        waits: endWaits(state, entry.at),
      };
    case 'inputs_approved':
      return {
        inputs: entry.inputs,
        spec: { ...state.spec, problems: null, archive: state.spec.archive?.branch ? state.spec.archive : null },
        budgetFromUsd: entry.inputs.rules.budgetUsd === state.inputs.rules.budgetUsd ? state.budgetFromUsd : 0,
        ...withPlanned(state, entry.inputs.tasks),
        baseGate: state.tasks.some(isStarted) ? state.baseGate : null,
      };
    case 'base_moved':
      return { base: { ...state.base, commit: entry.commit }, baseGate: null };
    case 'base_gated':
      return { baseGate: { commands: entry.commands, red: entry.red, approved: false } };
    case 'ticks_seen': {
      const seen = new Map(entry.tasks.map((task) => [task.id, task]));
      const tasks = state.inputs.tasks.map((task) => seen.get(task.id) ?? task);
      return { inputs: { ...state.inputs, tasks }, ...withPlanned(state, tasks) };
    }
    case 'stack_reviewed':
      return { stackReview: entry.review, own: { ...state.own, round: state.own.round + 1 } };
    case 'mend_added':
      return { tasks: withMend(state, entry.plan, entry.findings) };
    case 'mend_given_up':
      return { tasks: updateTask(state, entry.task, (task) => withMendGivenUp(task, entry.reason)) };
    case 'task_split':
      return { tasks: withSplit(state.tasks, entry.task, entry.parts) };
    case 'spec_validated':
      return { spec: { ...state.spec, problems: entry.problems } };
    case 'spec_archived':
      return {
        spec: {
          ...state.spec,
          tips: [...state.spec.tips, ...(entry.branch ? [entry.branch.commit] : [])],
          archive: { on: entry.on, branch: entry.branch, problems: entry.problems },
        },
      };
    case 'task_joined':
      return {
        tasks: withJoined(
          updateTask(state, entry.task, (task) => foldTask(task, entry)),
          entry.task,
          entry.next,
        ),
      };
    case 'restacked':
      return foldRestack(state, entry.restack, entry.at);
    case 'restack_requested':
      return { restackRequests: [...state.restackRequests, entry.request] };
    case 'reply_taken':
    case 'reply_refused': {
      const { id, message = null, at } = entry;
      return { replies: [...state.replies, { id, message, refusal: 'reason' in entry ? entry.reason : null, at }] };
    }
    case 'edits_confirmed':
      return { confirmedEdits: entry.evidence };
    case 'carried':
      return {
        carried: [...state.carried, { ...entry.stop, at: entry.at, clearedAt: null }],
        tasks: updateTask(state, entry.stop.task, (task) => withCarried(task, entry.stop)),
      };
    case 'carried_cleared':
      return {
        carried: state.carried.map((stop, index) => (index === entry.index ? { ...stop, clearedAt: entry.at } : stop)),
      };
    case 'note_left':
      return { notes: [...state.notes, { task: entry.task, text: entry.note }] };
    case 'stopped':
      return withStop(state, entry.stop, entry.at);
    case 'stop_cleared':
      return clearStop(state, entry);
    case 'host_refused':
      return { refusedHosts: [...state.refusedHosts, { role: entry.role, host: entry.host, reason: entry.reason }] };
    case 'quota_read':
      return {
        quota: [...state.quota, ...entry.readings.map((each) => ({ ...each, account: entry.account, at: entry.at }))],
      };
    case 'wait_started': {
      const { round } = findTask(state, entry.wait.task)?.work ?? state.own;
      return { waits: [...state.waits, { ...entry.wait, step: `${state.resumedAt} ${round}`, at: entry.at }] };
    }
    case 'budget_renewed':
      return { budgetFromUsd: entry.spentUsd };
    case 'paused':
      return { pause: entry.reason, waits: endWaits(state, entry.at) };
    case 'report_written': {
      const { version, path, isFinal, at } = entry;
      const record = {
        version,
        path,
        isFinal,
        stack: [...state.merged, ...state.stack],
        subject: stackSubject(state),
        at,
      };
      return { reports: [...state.reports.filter((each) => each.isFinal), record] };
    }
    case 'verdict_taken':
      return { verdicts: [...state.verdicts, { ...entry.verdict, at: entry.at }] };
    case 'phase_added':
      return {
        inputs: entry.inputs,
        tasks: matchTasks(state.tasks, entry.inputs.tasks),
        phases: [...state.phases, { ...entry.phase, isWritten: false, needsApproval: entry.needsApproval }],
        own: { ...state.own, round: state.own.round + 1 },
      };
    case 'phase_written':
      return { phases: amendLast(state.phases, { isWritten: true }) };
    default: {
      const tasks = updateTask(state, entry.task, (task) => foldTask(task, entry));
      return { tasks, ...beyondTask({ ...state, tasks }, entry) };
    }
  }
}

/** What an event of one task means for the whole run. */
function beyondTask(state: RunState, entry: Entry<TaskEvent | AttemptEvent>): Partial<RunState> {
  const { baseGate } = state;
  switch (entry.type) {
    case 'task_started':
      return entry.buildsOn === undefined ? {} : { tasks: withHeadStart(state.tasks, entry.task, entry.buildsOn) };
    case 'task_finished':
      return {
        tasks: withHeadStartsSettled(state, entry.task),
        stack: [...state.stack, entry.task],
        queue: state.queue.filter((id) => id !== entry.task),
        notes: state.notes.map((note) => (note.task === entry.task ? { ...note, task: null } : note)),
      };
    case 'task_delivered':
      return { base: { ...state.base, tips: [...new Set([...state.base.tips, state.base.commit])] } };
    case 'attempt_started':
    case 'conversation_known':
      return ownAttempts(state, entry);
    case 'attempt_finished':
      return {
        ...ownAttempts(state, entry),
        outages: foldOutages(state, entry),
        // A note stays until an agent has answered, so that a crash or a fault does not lose it.
        ...(entry.outcome.kind === 'failed' ? {} : withNotesHeard(state, entry.task)),
      };
    case 'gate_finished': {
      const passed = entry.result.commands.filter((run) => !hasFailed(run)).map(({ command }) => command);
      return {
        baseGate: baseGate && { ...baseGate, red: baseGate.red.filter((command) => !passed.includes(command)) },
      };
    }
    case 'edits_clashed':
      return withStop(state, entry.stop, entry.at);
    default:
      return {};
  }
}

function withPlanned(state: RunState, planned: readonly PlanTask[]): Pick<RunState, 'tasks' | 'queue'> {
  const tasks = matchTasks(state.tasks, planned);
  const skipped = tasks.filter(isSkipped).map(({ plan }) => plan.id);
  return { tasks, queue: state.queue.filter((id) => !skipped.includes(id)) };
}

function ownAttempts({ own }: RunState, entry: Entry<AttemptEvent>): Partial<RunState> {
  return entry.task === null ? { own: { ...own, attempts: foldAttempts(own, entry) } } : {};
}

function withNotesHeard(state: RunState, id: string | null): Partial<RunState> {
  const heard = state.notes.filter(({ task }) => task === null || task === id);
  const keep = (task: TaskState): TaskState => ({
    ...task,
    work: task.work && { ...task.work, notes: [...task.work.notes, ...heard.map(({ text }) => text)] },
  });
  return { notes: state.notes.filter((note) => !heard.includes(note)), tasks: updateTask(state, id, keep) };
}

function endWaits({ waits }: RunState, at: string): RunState['waits'] {
  return waits.map((wait) => (wait.until > at ? { ...wait, until: at } : wait));
}

function withStop({ stops }: RunState, stop: Stop, at: string): Partial<RunState> {
  return { stops: [...stops, { ...stop, at, clearedAt: null }] };
}

function clearStop(state: RunState, entry: Entry<RunEvent & { type: 'stop_cleared' }>): Partial<RunState> {
  const stop = openStop(state, entry.task);
  if (stop === undefined) return {};
  const approvedBase = entry.approved && state.baseGate !== null ? { ...state.baseGate, approved: true } : null;
  return {
    baseGate: stop.reason === 'base_broken' ? approvedBase : state.baseGate,
    own:
      entry.task === null
        ? { ...state.own, countFrom: { attempts: state.own.attempts.length, reviews: 0 } }
        : state.own,
    phases:
      entry.approved && stop.reason === 'feedback_approval'
        ? amendLast(state.phases, { needsApproval: false })
        : state.phases,
    confirmedEdits: entry.task === null ? null : state.confirmedEdits,
    outages: {},
    stops: state.stops.map((other) => (other === stop ? { ...stop, clearedAt: entry.at } : other)),
    tasks: updateTask(state, entry.task, (task) => withFreshCounters(task, stop, entry.approved)),
  };
}

function updateTask(state: RunState, id: string | null, update: (task: TaskState) => TaskState): TaskState[] {
  return state.tasks.map((task) => (task.plan.id === id ? update(task) : task));
}
