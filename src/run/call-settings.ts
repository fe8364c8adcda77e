import type { CallOutline } from '../agents/launch.js';
import type { RoleConfig } from '../config/config.js';
import type { AttemptSpec } from '../core/policy/actions.js';
import { budgetToSpend } from '../core/state/spend.js';
import type { RunState } from '../core/state/state.js';
import { GATE_ENV } from '../gate/commands.js';
import type { Context } from './context.js';

type Step = Pick<AttemptSpec, 'task' | 'step'>;

/** What the config and the state settle about an agent's call. `otherSteps` is how many share the budget with it. */
export function callSettings(
  { task, step }: Step,
  role: RoleConfig,
  otherSteps: number,
  context: Context,
): Omit<CallOutline, 'sandbox' | 'systemPrompt' | 'resultSchema' | 'conversation'> {
  const { config, model } = context;
  const state = context.state();
  return {
    role,
    effort: ['rework', 'fix', 'amend'].includes(step) ? role.fixEffort : role.effort,
    allowsExtraUsage: config.usage.extraUsage,
    topic: task,
    env: { ...GATE_ENV, PILOT_TASK: subjectOf({ task, step }, state), PILOT_STEP: step },
    limits: config.limits,
    // A script's turn that was cut short would count as played.
    budgetUsd: 'script' in model ? null : budgetToSpend(state, otherSteps),
  };
}

/** The task whose work this is. To implement a task that another has joined is to implement the newcomer. */
export function subjectOf({ task, step }: Step, { tasks }: RunState): string {
  const newcomer =
    step === 'implement' ? tasks.findLast(({ joinedTo, parts }) => joinedTo === task && parts.length === 0) : undefined;
  return newcomer?.plan.id ?? task ?? '';
}
