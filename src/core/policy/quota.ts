import type { QuotaReading } from '../format/attempts.js';

export type Window = QuotaReading['window'];

export const WINDOWS: readonly Window[] = ['five_hour', 'weekly'];
export const WINDOW_NAMES: Record<Window, string> = { five_hour: 'five-hour', weekly: 'weekly' };

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
export const WAIT_FOR_UNKNOWN_RESET = 30 * MINUTE;
const STEPS_REMEMBERED = 5;

/** Times are milliseconds since the epoch. */
export interface Sample extends QuotaReading {
  at: number;
}

/** How much of a window one step used. */
export interface StepUse {
  step: string;
  before: QuotaReading;
  after: QuotaReading;
}

/** One account's, oldest first. */
export interface History {
  samples: Sample[];
  steps: StepUse[];
}

/** The config's `[usage]`. Caps and estimates are percentages of a window. */
export interface QuotaRules {
  fiveHourCap: number;
  weeklyCap: number;
  fiveHourEstimate: number;
  weeklyEstimate: number;
  safetyFactor: number;
  resetMargin: number;
  /** Paid credits may be spent past a full window. */
  extraUsage: boolean;
}

export type UsageAnswer = { readings: QuotaReading[] } | { problem: string };

export interface Hold {
  until: number;
  reason: string;
}

/** Names that stand for whichever model the vendor picks. */
const OPEN_ALIASES = ['default', 'best', 'opusplan'];

/** A model's own window counts for the roles that use it, and for those whose model cannot be told. */
export function countsFor({ model: only }: QuotaReading, model: string | null): boolean {
  if (only === undefined || model === null) return true;
  const name = model.toLowerCase();
  return name.includes(only) || OPEN_ALIASES.some((alias) => name.startsWith(alias));
}

export function isSameWindow(a: QuotaReading, b: QuotaReading): boolean {
  return a.window === b.window && a.model === b.model;
}

/** The newest sample of each window: the account's own first, then those of single models. */
export function latestSamples(samples: readonly Sample[]): Sample[] {
  const models = new Set([undefined, ...samples.map(({ model }) => model)]);
  return [...models].flatMap((model) =>
    WINDOWS.flatMap((window) => samples.findLast((each) => each.window === window && each.model === model) ?? []),
  );
}

export function nameOf({ window, model }: QuotaReading): string {
  return model === undefined ? WINDOW_NAMES[window] : `${WINDOW_NAMES[window]} ${model}`;
}

/** Why a step may not start now, or null when it fits under every cap along with those `underWay`. */
export function holdFor(
  history: History,
  step: string,
  config: QuotaRules,
  now: number,
  underWay: readonly string[] = [],
  model: string | null = null,
): Hold | null {
  const holds = latestSamples(history.samples).flatMap((sample): Hold[] => {
    const { window } = sample;
    const cap = capOf(window, config);
    // A lower cap keeps quota for the person, which credits do not change.
    if (!countsFor(sample, model) || (config.extraUsage && cap >= 100)) return [];
    const until = endOf(sample) + config.resetMargin;
    const used = until <= now ? 0 : sample.percent;
    // An empty window must let a step in, however large: no wait could make more room.
    if (used === 0 && underWay.length === 0) return [];
    const needed =
      [step, ...underWay].reduce((sum, each) => sum + estimateFor(history, each, window, config), 0) *
      config.safetyFactor;
    if (used < 100 && used + needed <= cap) return [];
    const figures = `${percent(sample.percent)} used, ${step} may need ${percent(needed)}, and the cap is ${percent(cap)}`;
    const doubt = sample.model !== undefined && model === null ? ' (it counts because the role names no model)' : '';
    return [{ until, reason: `${nameOf(sample)} quota is ${figures}${doubt}` }];
  });
  return holds.sort((a, b) => b.until - a.until)[0] ?? null;
}

/** The median of what the last few such steps used. */
export function estimateFor({ steps }: History, step: string, window: Window, config: QuotaRules): number {
  const uses = steps
    .filter((use) => use.step === step && use.after.window === window && isSamePeriod(use.before, use.after))
    .map(({ before, after }) => after.percent - before.percent)
    .filter((use) => use >= 0)
    .slice(-STEPS_REMEMBERED)
    .sort((a, b) => a - b);
  const middle = (uses.length - 1) / 2;
  const [low, high] = [uses[Math.floor(middle)], uses[Math.ceil(middle)]];
  if (low !== undefined && high !== undefined) return (low + high) / 2;
  return window === 'weekly' ? config.weeklyEstimate : config.fiveHourEstimate;
}

/** The newest sample of one of the account's own windows, unless it was reset since. However old, it is a lower bound. */
export function currentSample(samples: readonly Sample[], window: Window, now: number): Sample | undefined {
  const sample = samples.findLast((each) => each.window === window && each.model === undefined);
  return sample !== undefined && endOf(sample) > now ? sample : undefined;
}

/** Percent per hour over the three hours up to `latest`. Null until the samples span ten minutes. */
export function rateOf(samples: readonly Sample[], latest: Sample): number | null {
  const oldest = samples.find(
    (each) => isSameWindow(each, latest) && isSamePeriod(each, latest) && latest.at - each.at <= 3 * HOUR,
  );
  if (oldest === undefined || latest.at - oldest.at < 10 * MINUTE) return null;
  return Math.max(0, (latest.percent - oldest.percent) / ((latest.at - oldest.at) / HOUR));
}

/** When the cap is reached at that rate. Null when the reset comes first. */
export function capReachedAt(latest: Sample, rate: number | null, cap: number): number | null {
  if (latest.percent >= cap) return latest.at;
  if (!rate) return null;
  const time = latest.at + ((cap - latest.percent) / rate) * HOUR;
  return latest.resetsAt !== null && time >= latest.resetsAt ? null : time;
}

export function capOf(window: Window, config: Pick<QuotaRules, 'fiveHourCap' | 'weeklyCap'>): number {
  return window === 'weekly' ? config.weeklyCap : config.fiveHourCap;
}

export function isSamePeriod(a: QuotaReading, b: QuotaReading): boolean {
  return Math.abs((a.resetsAt ?? 0) - (b.resetsAt ?? 0)) <= MINUTE;
}

export function percent(value: number): string {
  return `${Math.round(value * 10) / 10}%`;
}

export function endOf({ at, resetsAt }: Sample): number {
  return resetsAt ?? at + WAIT_FOR_UNKNOWN_RESET;
}
