import { isSamePeriod, type Window } from '../core/policy/quota.js';
import { allAttempts, allWork } from '../core/state/queries.js';
import type { Attempt, Gate, RunState } from '../core/state/state.js';
import { groupBy } from '../support/group.js';

/** Times are milliseconds since the epoch. */
export interface Span {
  kind: 'agent' | 'gate' | 'usage_wait' | 'retry_wait' | 'human_wait';
  role: string | null;
  task: string | null;
  label: string;
  /** From 0. */
  lane: number;
  failed: boolean;
  from: number;
  to: number;
}

export const SPAN_NAMES: Record<Span['kind'], string> = {
  agent: 'agents',
  gate: 'gate',
  usage_wait: 'quota waits',
  retry_wait: 'pauses between tries',
  human_wait: 'waiting for you',
};

export interface QuotaSeries {
  tool: string;
  window: Window;
  cap: number;
  /** The latest reading. */
  percent: number;
  /** How far the readings rose in all, over every reset. */
  used: number;
  points: { at: number; percent: number; resets_at: number | null }[];
}

/** What filled the time up to `end`. A step that was cut off has no length, unless it is still running. */
export function spansOf(state: RunState, end: number, isLive: boolean): Span[] {
  const between = (from: string, to: string | null, isOpen: boolean): Pick<Span, 'from' | 'to'> => ({
    from: Date.parse(from),
    to: Math.min(end, to === null ? (isOpen ? end : Date.parse(from)) : Date.parse(to)),
  });
  const step = ({ lane, startedAt, endedAt }: Attempt | Gate): Pick<Span, 'lane' | 'from' | 'to'> => ({
    lane,
    ...between(startedAt, endedAt, isLive && startedAt >= state.resumedAt),
  });
  const wait = (kind: Span['kind'], task: string | null, label: string, from: string, to: string | null): Span => {
    return { kind, task, label, role: null, lane: 0, failed: false, ...between(from, to, true) };
  };
  const gates = state.tasks.flatMap((task) =>
    allWork(task).flatMap((work) => work.gates.map((gate) => ({ ...gate, task: task.plan.id }))),
  );
  const spans: Span[] = [
    ...allAttempts(state).map(({ task, ...each }): Span => {
      const failed = each.outcome?.kind === 'failed';
      return { kind: 'agent', role: each.role, task, label: each.step, failed, ...step(each) };
    }),
    ...gates.map(({ task, ...each }): Span => {
      return { kind: 'gate', role: null, task, label: 'gate', failed: each.result?.passed === false, ...step(each) };
    }),
    ...state.waits.map(({ kind, task, reason, at, until }) =>
      wait(kind === 'quota' ? 'usage_wait' : 'retry_wait', task, reason, at, until),
    ),
    ...state.stops.map(({ task, reason, at, clearedAt }) => wait('human_wait', task, reason, at, clearedAt)),
    ...state.verdicts.map(({ version, at }) => {
      const from = state.reports.find((report) => report.version === version)?.at ?? at;
      return wait('human_wait', null, `checking report ${version}`, from, at);
    }),
  ];
  return spans.filter(({ from, to }) => to > from);
}

/** Time on the clock: what happens in several lanes at once counts only once. */
export function lengthOf(spans: readonly Span[]): number {
  let countedUntil = 0;
  return spans
    .toSorted((a, b) => a.from - b.from)
    .reduce((sum, { from, to }) => {
      const start = Math.max(from, countedUntil);
      countedUntil = Math.max(countedUntil, to);
      return sum + Math.max(0, countedUntil - start);
    }, 0);
}

export function quotaOf({ quota, inputs }: RunState): QuotaSeries[] {
  return [...groupBy(quota, ({ account, window, model }) => `${account} ${window} ${model}`).values()].map(
    (readings) => {
      const last = readings.at(-1) ?? readings[0];
      const rises = readings.map((reading, index) => {
        const before = readings[index - 1];
        if (before === undefined) return 0;
        return isSamePeriod(before, reading) ? Math.max(0, reading.percent - before.percent) : reading.percent;
      });
      return {
        tool: last.model === undefined ? last.account : `${last.account} (${last.model})`,
        window: last.window,
        cap: inputs.rules.caps[last.window],
        percent: last.percent,
        used: rises.reduce((sum, rise) => sum + rise, 0),
        points: readings.map(({ at, percent, resetsAt }) => ({ at: Date.parse(at), percent, resets_at: resetsAt })),
      };
    },
  );
}
