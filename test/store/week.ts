import { join } from 'node:path';
import { parseConfig } from '../../src/config/parse.js';
import { capOf, estimateFor, WINDOWS } from '../../src/core/policy/quota.js';
import { admit } from '../../src/run/loop/admit.js';
import { Ledger } from '../../src/store/ledger.js';
import { Meter } from '../../src/store/meter.js';
import { seededRandom } from '../support/random.js';
import { scratchDir } from '../support/scratch.js';

const HOUR = 3_600_000;
const LENGTHS = { five_hour: 5 * HOUR, weekly: 168 * HOUR };
/** The usual share of a five-hour window. Each step takes from half to twice that. */
const USUAL = { implement: 8, rework: 3, review: 3, fix: 2 };

const config = parseConfig(
  '[roles]\nimplementer = { tool = "claude", auth = "token" }\nreviewer = { tool = "claude", auth = "token" }',
  'config',
);

/**
 * Sixty tasks through pilot's own admission and meter, for a week of an injected clock, with the default caps.
 * A full five-hour window takes `weeklyShare` of the weekly one.
 */
export async function simulateWeek(
  seed: number,
  weeklyShare: number,
  ledger = new Ledger(join(scratchDir(), 'usage.jsonl')),
) {
  const random = seededRandom(seed);
  const start = Date.UTC(2030, 0, 7);
  const time = { now: start };
  const now = () => time.now;
  const meter = new Meter({ ledger, config: config.usage, now, onReadings() {}, warn() {} });
  const periods: { window: 'five_hour' | 'weekly'; resetsAt: number; percent: number; wasFull: boolean }[] = [];
  const passes: { by: number; error: number }[] = [];
  const period = (window: 'five_hour' | 'weekly') => {
    const open = periods.findLast((each) => each.window === window && each.resetsAt > time.now);
    if (open) return open;
    periods.push({ window, resetsAt: time.now + LENGTHS[window], percent: 0, wasFull: false });
    return period(window);
  };
  const context = {
    config,
    meter,
    model: { credentials: new Map() },
    sandboxes: { signInLockOf() {}, closeLane() {} },
    deadline: null,
    state: () => ({ mode: { jobs: 1 } }),
    clock: { now },
    record({ wait }) {
      period(wait.reason.includes('weekly') ? 'weekly' : 'five_hour').wasFull = true;
    },
  };
  const work = async ({ step }) => {
    const cost = USUAL[step] * 2 ** (2 * random() - 1);
    const measurement = meter.measure('claude', step);
    const history = ledger.read('claude');
    for (const part of [0.05, 0.95]) {
      for (const window of WINDOWS) {
        const used = window === 'weekly' ? cost * weeklyShare : cost;
        period(window).percent += used * part;
        const by = period(window).percent - capOf(window, config.usage);
        if (by > 0 && part > 0.5) passes.push({ by, error: used - estimateFor(history, step, window, config.usage) });
      }
      measurement.take(WINDOWS.map(period).map(({ window, percent, resetsAt }) => ({ window, percent, resetsAt })));
      time.now += cost * part * 60_000;
    }
    measurement.finish(true);
    return [];
  };

  const steps = Array.from({ length: 60 }, () => [
    ...(random() < 0.3 ? ['implement', 'rework'] : ['implement']),
    ...(random() < 0.4 ? ['review', 'fix', 'review'] : ['review']),
  ]).flat();
  while (steps.length > 0 && time.now < start + LENGTHS.weekly) {
    const action = { task: '1', step: steps[0], role: 'implementer', notBefore: null, limited: [], outages: [] };
    const { notBefore } = await admit(action, work, context);
    if (notBefore === undefined) steps.shift();
    else time.now = notBefore;
  }
  const shares = (window: string) =>
    periods
      .filter((each) => each.window === window && each.wasFull)
      .map((each) => Math.min(1, each.percent / capOf(each.window, config.usage)));
  return { fiveHour: shares('five_hour'), weekly: shares('weekly'), passes, periods: periods.length };
}

export const mean = (numbers: number[]) => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
