import { hasFailed } from '../gate/endings.js';
import type { Entry, RunEvent, RunStarted, TaskEvent } from './events.js';
import { foldTask, withFreshCounters } from './fold-task.js';
import { isFinished, isStarted, openStop } from './queries.js';
import type { Inputs, Stop } from './records.js';
import type { RunState, TaskState } from './state.js';

export function initialState({ at, name, project, planPath, script, base, inputs }: Entry<RunStarted>): RunState {
  return {
    name,
    project,
    planPath,
    script,
    base: { ...base, planPath },
    inputs,
    baseGate: null,
    tasks: matchTasks([], inputs),
    stack: [],
    stops: [],
    note: null,
    pause: null,
    waits: [],
    quota: [],
    budgetFromUsd: 0,
    refusedHosts: [],
    reports: [],
    startedAt: at,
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
      return { planPath: entry.planPath, script: entry.script, pause: null, waits: endWaits(state, entry.at) };
    case 'inputs_approved':
      return {
        inputs: entry.inputs,
        budgetFromUsd: entry.inputs.rules.budgetUsd === state.inputs.rules.budgetUsd ? state.budgetFromUsd : 0,
        tasks: matchTasks(state.tasks, entry.inputs),
        baseGate: state.tasks.some(isStarted) ? state.baseGate : null,
      };
    case 'base_moved':
      return { base: { ...state.base, commit: entry.commit }, baseGate: null };
    case 'base_gated':
      return { baseGate: { commands: entry.commands, red: entry.red, approved: false } };
    case 'ticks_seen':
      return { tasks: state.tasks.map((task) => withTick(task, entry.ticked.includes(task.plan.id))) };
    case 'note_left':
      return { note: state.note === null ? entry.note : `${state.note}\n\n${entry.note}` };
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
    case 'wait_started':
      return { waits: [...state.waits, { ...entry.wait, at: entry.at }] };
    case 'budget_renewed':
      return { budgetFromUsd: entry.spentUsd };
    case 'paused':
      return { pause: entry.reason, waits: endWaits(state, entry.at) };
    case 'report_written':
      return {
        reports: [
          ...state.reports,
          { version: entry.version, path: entry.path, tasks: state.stack.length, at: entry.at },
        ],
      };
    default:
      return { tasks: updateTask(state, entry.task, (task) => foldTask(task, entry)), ...beyondTask(state, entry) };
  }
}

/** What an event of one task means for the whole run. */
function beyondTask(state: RunState, entry: Entry<TaskEvent>): Partial<RunState> {
  const { baseGate } = state;
  switch (entry.type) {
    case 'task_finished':
      return { stack: [...state.stack, entry.task] };
    case 'attempt_finished':
      // A note stays until an agent has answered, so that a crash or a fault does not lose it.
      return entry.outcome.kind === 'failed' ? {} : { note: null };
    case 'gate_finished': {
      const passed = entry.result.commands.filter((run) => !hasFailed(run)).map(({ command }) => command);
      // Commands run only after setup has succeeded.
      const isSetUp = entry.result.commands.some(({ isSetup }) => !isSetup);
      const setup = isSetUp
        ? (baseGate?.commands.filter((run) => run.isSetup).map(({ command }) => command) ?? [])
        : [];
      const isGreen = (command: string): boolean => passed.includes(command) || setup.includes(command);
      return { baseGate: baseGate && { ...baseGate, red: baseGate.red.filter((command) => !isGreen(command)) } };
    }
    case 'edits_clashed':
      return withStop(state, entry.stop, entry.at);
    default:
      return {};
  }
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
    stops: state.stops.map((other) => (other === stop ? { ...stop, clearedAt: entry.at } : other)),
    tasks: updateTask(state, entry.task, (task) => withFreshCounters(task, stop, entry.approved)),
  };
}

/** Tasks keep their history by id. One that left the plan stays if pilot worked on it. */
function matchTasks(before: readonly TaskState[], { tasks }: Inputs): TaskState[] {
  const known = new Map(before.map((task) => [task.plan.id, task]));
  const ids = new Set(tasks.map(({ id }) => id));
  const gone = before.filter((task) => task.work !== null && !ids.has(task.plan.id));
  return [
    ...gone.map((task) => ({ ...task, dropped: !isFinished(task) })),
    ...tasks.map((plan) => ({ plan, work: known.get(plan.id)?.work ?? null, dropped: false })),
  ];
}

function withTick(task: TaskState, done: boolean): TaskState {
  return { ...task, plan: { ...task.plan, done } };
}

function updateTask(state: RunState, id: string | null, update: (task: TaskState) => TaskState): TaskState[] {
  return state.tasks.map((task) => (task.plan.id === id ? update(task) : task));
}
