import { completeResult, defaultWorkResult, feedbackResultSchema } from '../../agents/results.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptOutcome, ReportVerdict } from '../../core/format/records.js';
import type { FeedbackResult } from '../../core/format/results.js';
import type { AttemptSpec } from '../../core/policy/actions.js';
import type { RunState } from '../../core/state/state.js';
import { complaintsOf, openFeedback } from '../../core/state/versions.js';
import { withAddedIds } from '../../plan/identity/match.js';
import { parsePlan } from '../../plan/parse.js';
import { nextRound, withPhase } from '../../plan/phase.js';
import type { Context } from '../context.js';
import { attempt, finished } from './attempt.js';
import { editPlan, withTicks } from './ticks.js';

/** The designer turns the person's NG items and comments into tasks. Its files are not taken. */
export async function feedback(spec: AttemptSpec, context: Context): Promise<Event[]> {
  const attempted = await attempt(spec, feedbackResultSchema, taskPerComplaint(verdictOf(context.state())), context);
  const { reply } = attempted;
  const outcome = 'failure' in reply ? ({ kind: 'failed', failure: reply.failure } as const) : accept(reply.result);
  return [finished(spec, attempted, outcome)];
}

/** Puts the designer's tasks in the snapshot. The person's copy follows in a step of its own. */
export function addPhase(context: Context): Event[] {
  const state = context.state();
  const outcome = state.own.attempts.at(-1)?.outcome;
  if (outcome?.kind !== 'designed') throw new Error('The designer has returned no tasks.');
  const round = nextRound(state.tasks.map(({ plan }) => plan.id));
  const phase = { round, version: verdictOf(state).version, tasks: outcome.result.tasks };
  const planText = withPhase(Buffer.from(state.inputs.planText), phase, state.inputs.dialect).toString();
  const known = new Set(state.inputs.tasks.map(({ id }) => id));
  const read = withAddedIds(parsePlan(planText, state.planPath, context.config.plan).tasks, state);
  const tasks = [...state.inputs.tasks, ...read.filter(({ id }) => !known.has(id))];
  const needsApproval = tasks.some(({ id, protectedAreas }) => !known.has(id) && protectedAreas.length > 0);
  return [{ type: 'phase_added', phase, inputs: { ...state.inputs, planText, tasks }, needsApproval }];
}

/** The person's copy is no longer the committed one, so from here on it shows the ticks too. */
export async function writePhase(root: string, state: RunState): Promise<Event[]> {
  const { phases, planPath, stack, inputs } = state;
  const phase = phases.at(-1);
  if (phase?.isWritten !== false) return [];
  await editPlan(root, planPath, (plan) => withTicks(withPhase(plan, phase, inputs.dialect), state, stack, true));
  return [{ type: 'phase_written' }];
}

function accept(result: FeedbackResult): AttemptOutcome {
  if (result.status === 'escalated') return { kind: 'escalated', result };
  if (result.tasks.length > 0 && result.tasks.every(({ title }) => title.trim() !== ''))
    return { kind: 'designed', result };
  return { kind: 'failed', failure: { cause: 'no_result', message: 'Give at least one task, and each a title.' } };
}

/** What a silent script returns. */
function taskPerComplaint(verdict: ReportVerdict): FeedbackResult {
  const { comment } = verdict;
  const tasks = [
    ...complaintsOf(verdict).map(({ title, number, comment }) => ({
      title: `Mend: ${title}`,
      details: [comment],
      items: [number],
    })),
    ...(comment.trim() === '' ? [] : [{ title: 'Act on the overall comment', details: [comment] }]),
  ];
  return feedbackResultSchema.parse(completeResult({ ...defaultWorkResult(), tasks }));
}

function verdictOf(state: RunState): ReportVerdict {
  const verdict = openFeedback(state);
  if (verdict === undefined) throw new Error('No feedback is open.');
  return verdict;
}
