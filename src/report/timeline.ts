import { isSamePeriod, type Window } from '../core/policy/quota.js';
import { allAttempts, allWork } from '../core/state/queries.js';
import type { RunState } from '../core/state/state.js';
import { groupBy } from '../support/group.js';

/** Times are milliseconds since the epoch. */
export interface Span {
  kind: 'agent' | 'gate' | 'usage_wait' | 'human_wait';
  role: string | null;
  task: string | null;
  label: string;
  /** From 0. */
  lane: number;
  failed: boolean;
  from: number;
  to: number;
}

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
  const runs = (startedAt: string): boolean => isLive && startedAt >= state.resumedAt;
  const waited = { role: null, lane: 0, failed: false };
  const spans: Span[] = [
    ...allAttempts(state).map(({ role, task, step, lane, outcome, startedAt, endedAt }): Span => {
      const failed = outcome?.kind === 'failed';
      return { kind: 'agent', role, task, lane, label: step, failed, ...between(startedAt, endedAt, runs(startedAt)) };
    }),
    ...state.tasks.flatMap((task) =>
      allWork(task)
        .flatMap(({ gates }) => gates)
        .map(({ lane, result, startedAt, endedAt }): Span => {
          const failed = result?.passed === false;
          return {
            kind: 'gate',
            role: null,
            task: task.plan.id,
            lane,
            label: 'gate',
            failed,
            ...between(startedAt, endedAt, runs(startedAt)),
          };
        }),
    ),
    ...state.waits
      .filter(({ kind }) => kind === 'quota')
      .map(
        ({ task, reason, at, until }): Span => ({
          kind: 'usage_wait',
          task,
          label: reason,
          ...waited,
          ...between(at, until, true),
        }),
      ),
    ...state.stops.map(
      ({ task, reason, at, clearedAt }): Span => ({
        kind: 'human_wait',
        task,
        label: reason,
        ...waited,
        ...between(at, clearedAt, true),
      }),
    ),
    ...state.verdicts.flatMap(({ version, at }): Span[] => {
      const from = state.reports.find((report) => report.version === version)?.at ?? at;
      return [
        { kind: 'human_wait', task: null, label: `checking report ${version}`, ...waited, ...between(from, at, true) },
      ];
    }),
  ];
  return spans.filter(({ from, to }) => to > from);
}

export function lengthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}

export function quotaOf({ quota, inputs }: RunState): QuotaSeries[] {
  return [...groupBy(quota, ({ account, window }) => `${account} ${window}`).values()].flatMap((readings) => {
    const last = readings.at(-1);
    if (last === undefined) return [];
    const rises = readings.map((reading, index) => {
      const before = readings[index - 1];
      if (before === undefined) return 0;
      return isSamePeriod(before, reading) ? Math.max(0, reading.percent - before.percent) : reading.percent;
    });
    return {
      tool: last.account,
      window: last.window,
      cap: inputs.rules.caps[last.window],
      percent: last.percent,
      used: rises.reduce((sum, rise) => sum + rise, 0),
      points: readings.map(({ at, percent, resetsAt }) => ({ at: Date.parse(at), percent, resets_at: resetsAt })),
    };
  });
}
