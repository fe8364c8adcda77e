import { setTimeout as sleep } from 'node:timers/promises';
import type { PlanTask } from '../core/format/tasks.js';
import type { Plan } from '../plan/plan.js';
import { PilotError } from '../support/errors.js';
import { type Project, readPlan } from './project.js';
import { buildReport, reportPath } from './report/build.js';
import { type FlowState, turnOf } from './state.js';
import { type Judgement, judge, startTask } from './steps.js';
import { changeFlow, logEvent, readFlow, readTimeline, type Save } from './store.js';

const POLL_MS = 500;

interface Caller {
  readInput(): Promise<string>;
  tell(recorded: Recorded): void;
}

export interface Recorded {
  state: FlowState;
  /** An earlier call, which died, had recorded the step. */
  isRepeat: boolean;
  /** The fault that kept the report from being built. */
  obstacle: unknown;
}

/** Returns the state in which it is the role's turn or the plan is finished, or null when the time is up. */
export async function waitForTurn(project: Project, role: string, timeoutMs: number): Promise<FlowState | null> {
  const deadline = timeoutMs === 0 ? Number.POSITIVE_INFINITY : Date.now() + timeoutMs;
  // A bad plan fails at once. Later it is read only when needed, so that editing it does not end the waiting.
  await readPlan(project);
  for (;;) {
    let state = await readFlow(project);
    if (state === null || turnOf(state) === null || state.pending !== undefined || state.untold.includes(role)) {
      state = await changeFlow(project, async (current, save) => {
        const told = await markTold(await finishPending(current, project, save), role, save);
        const moved = await withNextTask(told, project);
        if (moved !== told) await save(moved);
        return turnOf(moved) === null ? reportIfChanged(moved, project, save) : moved;
      });
    }
    if ((turnOf(state)?.role ?? role) === role) return state;
    if (Date.now() >= deadline) return null;
    await sleep(Math.min(POLL_MS, deadline - Date.now()));
  }
}

/**
 * Returns the reasons for rejecting the step, or none. The role is marked as untold until `tell` has returned, so that a
 * call which dies at any point can be repeated.
 */
export async function finishStep(project: Project, role: string, caller: Caller): Promise<string[]> {
  const seen = await readFlow(project);
  if (seen === null) return ['The flow has not started. Run wait first.'];
  // Before the lock, which a slow pipe must not hold.
  const input = seen.step === 'implement' && seen.role === role ? await caller.readInput() : '';
  return changeFlow(project, async (current, save) => {
    let state = await finishPending(current, project, save);
    // Judging a repeated call would end the next step, which nobody has done.
    const isRepeat = state.untold.includes(role);
    if (!isRepeat) {
      const judgement = await accept(role, input, state, project);
      if ('reasons' in judgement) return judgement.reasons;
      state = await finishPending(await save(judgement.state), project, save);
    }
    let obstacle: unknown;
    try {
      if (turnOf(state) === null) state = await reportIfChanged(state, project, save);
    } catch (error) {
      obstacle = error;
    }
    caller.tell({ state, isRepeat, obstacle });
    await markTold(state, role, save);
    return [];
  });
}

async function accept(role: string, input: string, state: FlowState, project: Project): Promise<Judgement> {
  const turn = turnOf(state);
  if (turn === null) return { reasons: ['No step is under way. Run wait.'] };
  const { task, step, since, ask } = turn;
  if (turn.role !== role) return { reasons: [`It is the turn of ${turn.role}, to ${step} task ${task}. Run wait.`] };
  const now = new Date().toISOString();
  const judgement = await judge(turn, input, { project, plan: await readPlan(project), state, now });
  if ('reasons' in judgement) return judgement;
  const pending = { task, step, role, started: since, ended: now, reason: ask?.reason };
  return { state: { ...judgement.state, pending, untold: [...state.untold, role] } };
}

/** Builds the latest version again, or the next one when there is news. Returns its path. */
export async function rebuildReport(project: Project): Promise<string> {
  if ((await readFlow(project)) === null) throw new PilotError('The flow has not started.', 'Start it with wait.');
  return changeFlow(project, async (current, save) => {
    const state = await finishPending(current, project, save);
    if (turnOf(state) !== null)
      throw new PilotError(`Task ${state.task} is under way.`, 'Ask again when the plan is finished.');
    const reported = await reportIfChanged(state, project, save);
    const latest = reported.reports.at(-1);
    if (latest === undefined)
      throw new PilotError('No step has been done, so there is nothing to report.', 'Add a task to the plan.');
    if (reported === state) await buildReport(latest.version, state, project);
    return reportPath(project, latest.version);
  });
}

/** The first open task that waits for no other. */
function nextTask({ tasks }: Plan): PlanTask | undefined {
  const open = tasks.filter(({ done }) => !done);
  return open.find(({ dependsOn }) => !open.some(({ id }) => dependsOn.includes(id))) ?? open[0];
}

/** Finishes what a `done` has accepted, be it this one or one that died. */
async function finishPending({ pending, ...state }: FlowState, project: Project, save: Save): Promise<FlowState> {
  if (pending === undefined) return state;
  await logEvent(project, pending);
  return save(await withNextTask(state, project));
}

async function withNextTask(state: FlowState, project: Project): Promise<FlowState> {
  if (turnOf(state) !== null) return state;
  const plan = await readPlan(project);
  const task = nextTask(plan);
  return task === undefined ? state : startTask(task, { project, plan, state, now: new Date().toISOString() });
}

async function markTold(state: FlowState, role: string, save: Save): Promise<FlowState> {
  if (!state.untold.includes(role)) return state;
  return save({ ...state, untold: state.untold.filter((each) => each !== role) });
}

/** Writes the next version of the report if steps have ended since the last. */
async function reportIfChanged(state: FlowState, project: Project, save: Save): Promise<FlowState> {
  const events = (await readTimeline(project)).length;
  const latest = state.reports.at(-1) ?? { version: 0, events: 0 };
  if (events <= latest.events) return state;
  const version = latest.version + 1;
  await buildReport(version, state, project);
  return save({ ...state, reports: [...state.reports, { version, events, at: new Date().toISOString() }] });
}
