import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapters } from '../../src/agents/adapters.js';
import { describeUsage, windowsOf } from '../../src/cli/views/usage.js';
import { parseConfig } from '../../src/config/parse.js';
import type { QuotaReading } from '../../src/core/format/attempts.js';
import type { RunState } from '../../src/core/state/state.js';
import { quotaOf } from '../../src/report/timeline.js';
import { Ledger } from '../../src/store/ledger.js';
import { Meter } from '../../src/store/meter.js';
import { scratchDir } from '../support/scratch.js';

const START = Date.UTC(2030, 0, 7);
const MINUTE = 60_000;
const resetsAt = START + 5000 * MINUTE;
const ROLES = '[roles]\nimplementer = { tool = "claude" }\nreviewer = { tool = "claude" }';

const weekly = (percent: number, model?: string): QuotaReading => ({ window: 'weekly', model, percent, resetsAt });

function meterWith(readings: QuotaReading[], settings = '') {
  const { usage } = parseConfig(`${ROLES}\n[usage]\n${settings}`, 'config');
  const ledger = new Ledger(join(scratchDir(), 'usage.jsonl'));
  const time = { now: START };
  const meter = new Meter({ ledger, config: usage, now: () => time.now, onReadings() {}, warn() {} });
  meter.measure('claude', 'implement').take(readings);
  return { meter, ledger, usage, time };
}

test.each([
  ['opus', true],
  ['claude-opus-5-6', true],
  ['default', true],
  [null, true],
  ['sonnet', false],
])("a high window of Opus's, for a role with the model %s, holds: %s", (model, isHeld) => {
  const hold = meterWith([weekly(20), weekly(85, 'opus')]).meter.holdFor('claude', 'implement', model);
  expect(hold?.reason.startsWith('weekly opus quota is 85%') ?? false).toBe(isHeld);
});

test("a low window of one model's does not hide the account's", () => {
  expect(meterWith([weekly(85), weekly(5, 'opus')]).meter.holdFor('claude', 'implement', 'opus')).not.toBeNull();
});

test.each([
  ['weekly_cap = 100', true],
  ['extra_usage = true', true],
  ['extra_usage = true\nweekly_cap = 100', false],
])('with %j, a full window holds: %s', (settings, isHeld) => {
  expect(meterWith([weekly(100)], settings).meter.holdFor('claude', 'implement') !== null).toBe(isHeld);
});

test("a step's need is learned from the account's window alone", () => {
  const { meter, ledger } = meterWith([weekly(20), weekly(50, 'opus')]);
  const measurement = meter.measure('claude', 'implement');
  measurement.take([weekly(22), weekly(70, 'opus')]);
  measurement.finish(true);
  expect(ledger.read('claude').steps.map(({ before, after }) => after.percent - before.percent)).toEqual([2]);
});

test("a model's window is asked for again though steps keep the account's fresh, but not at every look", async () => {
  const { meter, time } = meterWith([weekly(20), weekly(50, 'opus')]);
  time.now += 11 * MINUTE;
  meter.measure('claude', 'implement').take([weekly(21)]);
  let questions = 0;
  const query = async () => ({ readings: [weekly(21 + questions++)] });
  await meter.refresh('claude', query);
  await meter.refresh('claude', query);
  expect(questions).toBe(1);
});

test('`pilot usage` and the report keep the windows apart', () => {
  const readings = [weekly(20), weekly(85, 'opus')];
  const { ledger, usage } = meterWith(readings);
  const windows = windowsOf(ledger.read('claude'), usage, START);
  const shown = describeUsage({ accounts: [{ account: 'claude', windows, problem: null }], isScripted: false }, START);
  expect(shown).toMatch(/weekly +\S+ +20%.*\n *weekly opus +\S+ +85%/);

  const quota = readings.map((each) => ({ ...each, account: 'claude', at: new Date(START).toISOString() }));
  expect(quotaOf({ quota, inputs: { rules: { caps: { weekly: 80 } } } } as RunState)).toMatchObject([
    { tool: 'claude', percent: 20, used: 0 },
    { tool: 'claude (opus)', percent: 85, used: 0 },
  ]);
});

test("both CLIs' answers to the usage query have the windows of single models", () => {
  const used = (utilization: number) => ({ utilization, resets_at: new Date(resetsAt).toISOString() });
  const model_scoped = [
    { ...used(30), display_name: 'Opus' },
    { ...used(40), display_name: 'Fable' },
  ];
  const rate_limits = { seven_day: used(20), seven_day_opus: used(30), seven_day_sonnet: null, model_scoped };
  const response = { request_id: 'get_usage', response: { rate_limits } };
  expect(adapters.claude.usageQuery.read({ type: 'control_response', response })).toEqual({
    readings: [weekly(20), weekly(30, 'opus'), weekly(40, 'fable')],
  });

  const limit = (limitId: string, limitName: string | null, usedPercent: number) => ({
    limitId,
    limitName,
    secondary: { usedPercent, windowDurationMins: 10_080, resetsAt: resetsAt / 1000 },
  });
  const rateLimits = limit('codex', null, 20);
  const rateLimitsByLimitId = { codex: rateLimits, codex_x: limit('codex_x', 'GPT-Spark', 30) };
  expect(adapters.codex.usageQuery.read({ id: 2, result: { rateLimits, rateLimitsByLimitId } })).toEqual({
    readings: [weekly(20), weekly(30, 'gpt-spark')],
  });
});
