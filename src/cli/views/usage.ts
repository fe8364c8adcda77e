import type { UsageConfig } from '../../config/config.js';
import type { History, Sample } from '../../core/policy/quota.js';
import { capOf, capReachedAt, latestSamples, nameOf, percent, rateOf } from '../../core/policy/quota.js';
import { formatDuration, localTime, oneLine } from '../../support/text.js';
import { table } from './table.js';

export interface WindowUsage extends Sample {
  cap: number;
  rate: number | null;
  capAt: number | null;
}

export interface AccountUsage {
  account: string;
  windows: WindowUsage[];
  /** Why the CLI gave no new reading. */
  problem: string | null;
}

export interface UsageView {
  accounts: AccountUsage[];
  isScripted: boolean;
}

const BAR_WIDTH = 20;

export function windowsOf({ samples }: History, config: UsageConfig, now: number): WindowUsage[] {
  return latestSamples(samples).flatMap((latest) => {
    const cap = capOf(latest.window, config);
    if (latest.resetsAt !== null && latest.resetsAt <= now) {
      return { ...latest, percent: 0, resetsAt: null, cap, rate: null, capAt: null };
    }
    const rate = rateOf(samples, latest);
    return { ...latest, cap, rate, capAt: capReachedAt(latest, rate, cap) };
  });
}

/** The value of `pilot usage --json`. Its keys are public. */
export function usageOf({ accounts, isScripted }: UsageView): object {
  const written = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString());
  return {
    scripted: isScripted,
    tools: accounts.map(({ account, windows, problem }) => ({
      tool: account,
      error: problem,
      windows: windows.map((each) => ({
        window: each.window,
        model: each.model,
        percent: each.percent,
        cap: each.cap,
        resets_at: written(each.resetsAt),
        read_at: written(each.at),
        percent_per_hour: each.rate,
        cap_reached_at: written(each.capAt),
      })),
    })),
  };
}

export function describeUsage({ accounts, isScripted }: UsageView, now: number): string {
  const blocks = accounts.map(({ account, windows, problem }) => {
    const readAt = Math.max(...windows.map(({ at }) => at));
    const rows = windows.map((each) => [
      nameOf(each),
      bar(each),
      `${percent(each.percent)} (cap ${percent(each.cap)})`,
      each.resetsAt === null ? '' : `resets ${moment(each.resetsAt, now)}`,
      outlook(each, now),
    ]);
    const lines =
      windows.length === 0
        ? [`${account}: no reading yet`]
        : [`${account}, read ${formatDuration(now - readAt)} ago`, table(rows)];
    return [...lines, ...(problem === null ? [] : [`  It could not be asked: ${oneLine(problem, 400)}`])].join('\n');
  });
  return [...(isScripted ? ['The last run was scripted, and so are these figures.'] : []), ...blocks].join('\n\n');
}

function bar({ percent: used, cap }: WindowUsage): string {
  const cells = Array.from({ length: BAR_WIDTH }, (_, index): string =>
    index < Math.round((used / 100) * BAR_WIDTH) ? '█' : '░',
  );
  return cells.toSpliced(Math.round((cap / 100) * BAR_WIDTH), 0, '|').join('');
}

function outlook({ percent: used, cap, rate, capAt }: WindowUsage, now: number): string {
  if (used >= cap) return 'cap reached';
  if (rate === null) return 'no rate yet';
  return `${percent(rate)} an hour: ${capAt === null ? 'the reset comes before the cap' : `cap at ${moment(capAt, now)}`}`;
}

function moment(time: number, now: number): string {
  return `${localTime(time).slice(0, -3)} (in ${formatDuration(time - now)})`;
}
