import type { QuotaReading } from '../core/format/attempts.js';
import type { QuotaRules, Sample, UsageAnswer } from '../core/policy/quota.js';
import {
  currentSample,
  endOf,
  type Hold,
  holdFor,
  isSamePeriod,
  isSameWindow,
  latestSamples,
  WINDOWS,
} from '../core/policy/quota.js';
import type { Ledger } from './ledger.js';

export interface MeterDeps {
  ledger: Ledger;
  config: QuotaRules;
  now(): number;
  onReadings(account: string, readings: QuotaReading[]): void;
  warn(message: string): void;
}

/** Follows one attempt's readings. */
export interface Measurement {
  take(readings: QuotaReading[]): void;
  /** Only a step that was completed says what such a step needs. */
  finish(isComplete: boolean): void;
}

/** Vendors answer frequent queries with long-lasting refusals. */
const FRESH_FOR = 10 * 60_000;
const LONGEST_BACK_OFF = 16 * FRESH_FOR;

/** Knows how much of each account's quota is used, and learns what steps need. */
export class Meter {
  readonly #deps: MeterDeps;
  readonly #backOffs = new Map<string, { until: number; length: number }>();
  readonly #answeredAt = new Map<string, number>();
  readonly #warned = new Set<string>();

  readonly #underWay = new Set<{ account: string; step: string }>();

  constructor(deps: MeterDeps) {
    this.#deps = deps;
  }

  /** Asks, unless the readings are fresh or the last question failed a short while ago. */
  async refresh(account: string, query: () => Promise<UsageAnswer>): Promise<void> {
    const { ledger, now } = this.#deps;
    const backOff = this.#backOffs.get(account);
    const { samples } = ledger.read(account);
    const latest = latestSamples(samples);
    const recent = latest.filter((sample) => sample.model === undefined && now() - sample.at < FRESH_FOR);
    const isFresh = recent.length > 0 && recent.every(({ resetsAt }) => resetsAt === null || resetsAt > now());
    // Steps keep the account's own windows fresh, but seldom report those of single models.
    const answeredAt = this.#answeredAt.get(account) ?? Number.NEGATIVE_INFINITY;
    const lacksModels = latest.some(
      (each) => each.model !== undefined && endOf(each) > now() && now() - Math.max(each.at, answeredAt) >= FRESH_FOR,
    );
    if ((isFresh && !lacksModels) || (backOff !== undefined && now() < backOff.until)) return;

    const answer = await query();
    if ('readings' in answer) {
      this.#backOffs.delete(account);
      this.#answeredAt.set(account, now());
      this.#add(account, answer.readings, 'query');
      return;
    }
    const length = Math.min(backOff === undefined ? FRESH_FOR : backOff.length * 2, LONGEST_BACK_OFF);
    this.#backOffs.set(account, { until: now() + length, length });
    this.warnOfUnknown(account, answer.problem);
  }

  holdFor(account: string, step: string, model: string | null = null): Hold | null {
    const { ledger, config, now } = this.#deps;
    return holdFor(ledger.read(account), step, config, now(), [], model);
  }

  get stepsUnderWay(): number {
    return this.#underWay.size;
  }

  /** Counts a step as under way until the returned function is called. Null when it must wait for another to end. */
  reserve(account: string, step: string, model: string | null = null): (() => void) | null {
    const { ledger, config, now } = this.#deps;
    const others = this.#stepsOf(account);
    if (others.length > 0 && holdFor(ledger.read(account), step, config, now(), others, model) !== null) return null;
    const reservation = { account, step };
    this.#underWay.add(reservation);
    return (): void => void this.#underWay.delete(reservation);
  }

  measure(account: string, step: string): Measurement {
    const { ledger, now } = this.#deps;
    const { samples } = ledger.read(account);
    // An older one may lack what the person has used meanwhile.
    const known = WINDOWS.flatMap((window) => currentSample(samples, window, now()) ?? []).filter(
      ({ at }) => now() - at < FRESH_FOR,
    );
    const seen: Sample[] = [];
    const sharers = (): number => Math.max(1, this.#stepsOf(account).length);
    const sharersAtStart = sharers();
    return {
      take: (readings): void => {
        const isNews = (reading: QuotaReading): boolean => {
          const last = seen.findLast((each) => isSameWindow(each, reading));
          return last === undefined || last.percent !== reading.percent || !isSamePeriod(last, reading);
        };
        seen.push(...this.#add(account, readings.filter(isNews), 'stream'));
      },
      finish(isComplete): void {
        for (const window of isComplete ? WINDOWS : []) {
          const after = seen.findLast((each) => each.window === window && each.model === undefined);
          if (after === undefined) continue;
          const before = [...known, ...seen].find((each) => isSameWindow(each, after) && isSamePeriod(each, after));
          if (before === undefined || before === after) continue;
          // Steps that ran side by side made the rise together.
          const share = (after.percent - before.percent) / ((sharersAtStart + sharers()) / 2);
          ledger.addStep(account, now(), { step, before, after: { ...after, percent: before.percent + share } });
        }
      },
    };
  }

  /** Once per account and run. */
  warnOfUnknown(account: string, cause: string): void {
    if (this.#warned.has(account)) return;
    this.#warned.add(account);
    this.#deps.warn(`The usage of ${account} is unknown, so pilot goes on and may pass its caps. ${cause}`);
  }

  #stepsOf(account: string): string[] {
    return [...this.#underWay].filter((each) => each.account === account).map(({ step }) => step);
  }

  #add(account: string, readings: QuotaReading[], source: 'stream' | 'query'): Sample[] {
    const { ledger, now, onReadings } = this.#deps;
    const samples = readings.map((reading) => ({ ...reading, at: now() }));
    for (const sample of samples) ledger.addSample(account, sample, source);
    if (readings.length > 0) onReadings(account, readings);
    return samples;
  }
}
