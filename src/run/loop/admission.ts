import { canQueryUsage, queryUsage, USAGE_TIME_LIMIT } from '../../agents/query-usage.js';
import type { Config, RoleConfig } from '../../config/config.js';
import type { Event } from '../../core/format/events.js';
import type { Wait } from '../../core/format/records.js';
import type { AttemptAction, AttemptSpec } from '../../core/policy/actions.js';
import { budgetToSpend } from '../../core/state/spend.js';
import { accountOf } from '../../store/ledger.js';
import type { Context } from '../context.js';
import { roleNamed } from '../deps.js';
import { withSignIn } from '../workspace/sign-in.js';
import { pauseAt, waitUnlessPaused } from './pause.js';

const CROWDED_WAIT = 1000;

interface Readiness extends Pick<Wait, 'role' | 'kind' | 'reason'> {
  at: number;
}

/** Runs `step` if its role or a fallback may start now. Otherwise it waits, and leaves the loop to decide again. */
export async function admit(
  action: AttemptAction,
  step: (turn: AttemptSpec, context: Context) => Promise<Event[]>,
  context: Context,
): Promise<Event[]> {
  const { task } = action;
  const { at, role, kind, reason } = await soonest(action, context);
  const { meter, clock, config } = context;
  if (at <= clock.now()) {
    const hasMoney = meter.stepsUnderWay === 0 || (budgetToSpend(context.state(), meter.stepsUnderWay) ?? 1) > 0;
    const release = hasMoney
      ? meter.reserve(accountOf(roleNamed(role, config), 'script' in context.model), action.step)
      : null;
    if (release !== null)
      return step(
        { task, step: action.step, role, standsInFor: role === action.role ? null : action.role },
        context,
      ).finally(release);
    context.observer.doing('waiting for another lane, since the quota or the budget may not cover both');
    await waitUnlessPaused(clock.now() + CROWDED_WAIT, context);
    return [];
  }
  // With lanes, the others may still have use for the time.
  const pause = pauseAt(context.state().mode.jobs > 1 ? clock.now() : at, context);
  if (pause !== null) return [pause];
  context.record({ type: 'wait_started', wait: { task, role, kind, reason, until: new Date(at).toISOString() } });
  await waitUnlessPaused(at, context);
  return [];
}

/** The role, then its fallback, then that one's, and so on. */
export function withFallbacks(name: string, config: Config): RoleConfig[] {
  const chain: RoleConfig[] = [];
  for (let next: string | null = name; next !== null && !chain.some((role) => role.name === next); ) {
    const role = roleNamed(next, config);
    chain.push(role);
    next = role.fallback;
  }
  return chain;
}

/** A change of role loses the conversation, so it must save a long wait. */
async function soonest(action: AttemptAction, context: Context): Promise<Readiness> {
  const { config, clock } = context;
  let best = await readinessOf(roleNamed(action.role, config), action, context);
  for (const role of withFallbacks(action.role, config).slice(1)) {
    if (best.kind !== 'quota' || best.at - clock.now() < config.usage.longWait) break;
    const other = await readinessOf(role, action, context);
    if (best.at - Math.max(other.at, clock.now()) >= config.usage.longWait && other.at < best.at) best = other;
  }
  return best;
}

async function readinessOf(role: RoleConfig, action: AttemptAction, context: Context): Promise<Readiness> {
  const { meter, config, observer, signal } = context;
  const isScripted = 'script' in context.model;
  const account = accountOf(role, isScripted);
  if (!isScripted && canQueryUsage(role)) {
    await meter.refresh(account, async () => {
      observer.doing(`reading the quota of ${account}`);
      const opened = await context.sandboxes.forRole(role);
      const timeLimit = Math.min(USAGE_TIME_LIMIT, config.limits.idle);
      return withSignIn(role, context, () => queryUsage({ ...opened, role, timeLimit, signal }));
    });
  }
  const hold = meter.holdFor(account, action.step);
  const limit = action.limited.findLast((each) => each.role === role.name);
  const obstacles: Omit<Readiness, 'role'>[] = [
    { kind: 'quota', at: limit?.until ?? 0, reason: `${role.name} has met a usage limit` },
    { kind: 'quota', at: hold?.until ?? 0, reason: `${account}'s ${hold?.reason}` },
    { kind: 'retry', at: action.notBefore ?? 0, reason: 'the last attempt failed' },
  ];
  return { ...obstacles.reduce((latest, each) => (each.at > latest.at ? each : latest)), role: role.name };
}
