import { groupBy } from '../../support/group.js';
import { counted, formatDuration, localTime, oneLine, withCommas } from '../../support/text.js';
import type { RungName, Wait } from '../format/records.js';
import type { ReplanResult } from '../format/results.js';
import { endOf, wasCutOff } from './attempts.js';
import { allWork } from './queries.js';
import { dollars, spendFrom } from './spend.js';
import type { RunState, TaskState, TaskWork } from './state.js';

// What the night's recoveries were, and what they cost. The keys are those of `status --json` and the report.

interface RungSummary {
  task: string;
  rung: RungName;
  role: string;
  at: string;
  outcome: 'under_way' | 'passed' | 'failed' | 'split' | 'advised' | 'skipped';
  attempts: number;
  duration_ms: number;
  /** Null when no tool in it reports a price. */
  cost_usd: number | null;
  tokens: number;
}

/** All the waits of one kind for one step, such as the many of an outage. */
interface WaitSummary extends Wait {
  at: string;
  count: number;
  duration_ms: number;
}

export interface Recoveries {
  waits: WaitSummary[];
  rungs: RungSummary[];
}

export const RUNG_WORDS: Record<RungName, string> = {
  fresh: 'a fresh try',
  other: 'a try by another role',
  replan: 'a replan',
};

const OUTCOME_WORDS: Record<RungSummary['outcome'], string> = {
  under_way: 'not finished',
  passed: 'passed the gate',
  failed: 'failed',
  split: 'split the task',
  advised: 'left the task to you',
  skipped: 'skipped, since that role cannot work',
};

/** The designer's latest judgement of a stuck task. */
export function replanOf({ attempts }: Pick<TaskWork, 'attempts'>): ReplanResult | undefined {
  return attempts.flatMap(({ outcome }) => (outcome?.kind === 'replanned' ? outcome.result : [])).at(-1);
}

export function recoveriesOf(state: RunState, now: number): Recoveries {
  const rungs = state.tasks.flatMap((task) => allWork(task).flatMap((work) => rungsIn(work, task)));
  return { waits: waitsOf(state, now), rungs };
}

function waitsOf({ waits }: RunState, now: number): WaitSummary[] {
  return [...groupBy(waits, ({ task, step, kind }) => [task, step, kind].join()).values()].map((own) => {
    const { task, role, kind, until, reason } = own.at(-1) ?? own[0];
    const { at } = own[0];
    // The failed tries between the waits are lost time too.
    const duration_ms = Math.max(0, Math.min(now, Date.parse(until)) - Date.parse(at));
    return { task, role, kind, at, until, reason, count: own.length, duration_ms };
  });
}

/** In the order in which they began. */
export function describeRecoveries({ waits, rungs }: Recoveries): { task: string | null; at: string; text: string }[] {
  return [
    ...waits.map((wait) => ({ task: wait.task, at: wait.at, text: describeWait(wait) })),
    ...rungs.map((rung) => ({ task: rung.task, at: rung.at, text: describeRung(rung) })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export function describeRung({ rung, role, outcome, attempts, duration_ms, cost_usd, tokens }: RungSummary): string {
  const price = cost_usd === null ? `${withCommas(tokens)} tokens` : dollars(cost_usd);
  const cost = [counted(attempts, 'attempt'), formatDuration(duration_ms), price].join(', ');
  return `${RUNG_WORDS[rung]} (${role}): ${OUTCOME_WORDS[outcome]}; ${cost}`;
}

function describeWait({ at, count, duration_ms, reason }: WaitSummary): string {
  const times = count === 1 ? '' : ` in ${count} waits`;
  return `waited ${formatDuration(duration_ms)}${times} from ${localTime(at)}: ${oneLine(reason, 200)}`;
}

/** A rung lasts until the next one, or until its work passes a gate. */
export function rungsIn(work: TaskWork, { plan, parts }: TaskState): RungSummary[] {
  return work.rungs.map((rung, index) => {
    const next = work.rungs[index + 1];
    const steps = rung.name === 'replan' ? ['replan'] : ['implement', 'amend', 'rework'];
    const later = work.attempts.slice(rung.attempts, next?.attempts);
    const end = later.findIndex(({ step }) => !steps.includes(step));
    const own = end === -1 ? later : later.slice(0, end);
    const gates = rung.name === 'replan' ? [] : work.gates.slice(rung.gates, next?.gates);
    const passing = gates.find(({ result }) => result?.passed);
    const { costUsd, tokens } = spendFrom(work.attempts.slice(0, rung.attempts + own.length), rung.attempts);
    const outcome = (): RungSummary['outcome'] => {
      if (replanOf({ attempts: own })) return parts.length > 0 && next === undefined ? 'split' : 'advised';
      if (rung.isSkipped) return 'skipped';
      if (passing) return 'passed';
      const isBusy = own.at(-1)?.outcome === null || ['started', 'tree_taken'].includes(work.milestone);
      return next === undefined && (own.length === 0 || isBusy) ? 'under_way' : 'failed';
    };
    const ends = [...own.map(endOf), Date.parse((passing ?? gates.at(-1))?.endedAt ?? rung.at)];
    return {
      task: plan.id,
      rung: rung.name,
      role: rung.role,
      at: rung.at,
      outcome: outcome(),
      attempts: own.filter((attempt) => !wasCutOff(attempt)).length,
      duration_ms: Math.max(...ends) - Date.parse(rung.at),
      cost_usd: costUsd,
      tokens,
    };
  });
}
