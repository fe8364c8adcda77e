import { canQueryUsage, queryUsage, USAGE_TIME_LIMIT } from '../../agents/query-usage.js';
import type { RoleConfig } from '../../config/config.js';
import type { Event } from '../../core/format/events.js';
import type { AttemptAction, AttemptSpec } from '../../core/policy/actions.js';
import { type Readiness, readinessOf, sooner, wantsFallback } from '../../core/policy/admission.js';
import { givenTo } from '../../core/policy/retry.js';
import { stepsAtOnce } from '../../core/policy/schedule.js';
import { budgetToSpend } from '../../core/state/spend.js';
import { withLock } from '../../support/lock.js';
import type { Context } from '../context.js';
import { accountOf, roleNamed, withFallbacks } from '../roles.js';
import type { StepResult } from './loop.js';

/** For what another lane or another run holds, which gives no notice when it lets go. */
const ASK_AGAIN_MS = 500;
/** A lane that waits so long gives its containers' memory back. Their files and conversations stay. */
const WORTH_CLOSING_MS = 120_000;

/** Runs `step` if its role or a fallback may start now, and otherwise says when to ask again. */
export async function admit(
  action: AttemptAction,
  step: (spec: AttemptSpec, context: Context) => Promise<Event[]>,
  context: Context,
): Promise<StepResult> {
  const { meter, clock, config, observer, deadline } = context;
  const later = (activity: string): StepResult => {
    observer.doing(activity);
    return { notBefore: clock.now() + ASK_AGAIN_MS };
  };
  const { at, downSince: _, ...wait } = await soonest(action, context);
  if (at > clock.now()) {
    const endsRun = deadline !== null && at >= deadline && stepsAtOnce(context.state().mode) === 1;
    if (!endsRun)
      context.record({ type: 'wait_started', wait: { ...wait, task: action.task, until: new Date(at).toISOString() } });
    if (at - clock.now() >= WORTH_CLOSING_MS) await context.sandboxes.closeLane();
    return { notBefore: at };
  }
  const role = roleNamed(wait.role, config);
  const result = await withSignIn(role, context, async () => {
    const hasMoney = meter.stepsUnderWay === 0 || (budgetToSpend(context.state(), meter.stepsUnderWay) ?? 1) > 0;
    const release = hasMoney
      ? meter.reserve(accountOf(role, 'script' in context.model), action.step, role.model)
      : null;
    if (release === null) return later('waiting for another lane, since the quota or the budget may not cover both');
    return step(givenTo(role.name, action, context.state()), context).finally(release);
  });
  return result ?? later(`waiting for the sign-in of ${role.name}, which serves one attempt at a time`);
}

async function soonest(action: AttemptAction, context: Context): Promise<Readiness> {
  const { config, clock } = context;
  let best = await readiness(roleNamed(action.role, config), action, context);
  for (const role of withFallbacks(action.role, config).slice(1)) {
    if (!wantsFallback(best, clock.now(), config.usage.longWait)) break;
    best = sooner(best, await readiness(role, action, context), clock.now(), config.usage.longWait);
  }
  return best;
}

async function readiness(role: RoleConfig, action: AttemptAction, context: Context): Promise<Readiness> {
  const { meter, config, observer, signal } = context;
  const isScripted = 'script' in context.model;
  const account = accountOf(role, isScripted);
  const query = async (): ReturnType<typeof queryUsage> => {
    observer.doing(`reading the quota of ${account}`);
    const timeLimit = Math.min(USAGE_TIME_LIMIT, config.limits.idle);
    return queryUsage({ ...(await context.sandboxes.forRole(role)), role, timeLimit, signal });
  };
  // While the sign-in is taken, the attempt is not admitted either, and the next look asks.
  if (!isScripted && canQueryUsage(role)) await withSignIn(role, context, () => meter.refresh(account, query));
  const hold = meter.holdFor(account, action.step, role.model);
  return readinessOf(role.name, hold && { ...hold, reason: `${account}'s ${hold.reason}` }, action);
}

/** A sign-in's refresh token works once, so two CLIs that shared it would sign each other out. Null when it is in use. */
async function withSignIn<T>(role: RoleConfig, { sandboxes }: Context, use: () => Promise<T>): Promise<T | null> {
  const subject = sandboxes.signInLockOf(role);
  return subject === undefined ? use() : withLock<T | null>(subject, use, () => null);
}
