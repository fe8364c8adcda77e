import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import type { Frame, ModelCall } from '../../src/agents/scripted/wire.js';
import type { Tool } from '../../src/config/tools.js';
import { itInSoak } from '../support/soak.js';
import { agentScene, roleOf } from './scene.js';
import { type Access, type Answer, failing, socketScene, sse, stream, vendorScene } from './vendor.js';

const DONE = { summary: 'Done' };
const FIVE_MINUTES = 300_000;
const RESET = Math.floor(Date.now() / 1000) + 400_000;
const PAGE = '<html>\n<title>No permission for this token or model</title>\n</html>';

const ways = (...tools: Tool[]) =>
  tools.flatMap((tool) => (['api-key', 'own'] as const).map((way) => [tool, way] as const));
const prefixed = (prefix: string, fields: object) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [prefix + name, String(value)]));

async function failureAt(tool: Tool, access: Access, answer: Answer) {
  return (await (await vendorScene(tool, access, answer)).call()).failure;
}

async function expectWait(call: () => Promise<{ failure: { cause: string; resetsAt?: number } | null }>) {
  const start = Date.now();
  const { failure } = await call();
  expect(failure?.cause).toBe('transient');
  expect(failure?.resetsAt).toBeGreaterThan(start + FIVE_MINUTES - 2000);
  // Claude Code adds up to a quarter.
  expect(failure?.resetsAt).toBeLessThan(Date.now() + FIVE_MINUTES * 1.25);
}

describe('a Retry-After of minutes', () => {
  const slowDown = (status: number, headers: Record<string, string> = { 'retry-after': '300' }) =>
    failing(status, { type: 'rate_limit_error', message: 'Slow down' }, headers);
  const check = async (tool: Tool, access: Access, status: number) => {
    const { call, bodies } = await vendorScene(tool, access, slowDown(status));
    await expectWait(call);
    expect(bodies).toHaveLength(1);
  };

  it.each([
    ['claude', 'api-key', 429],
    ['claude', 'own', 429],
    ['codex', 'api-key', 429],
    ['codex', 'own', 503],
  ] as const)('ends %s (%s) at its first %d, with the time', check);

  itInSoak.each([
    ['claude', 'api-key', 529],
    ['claude', 'own', 529],
    ['codex', 'api-key', 503],
    ['codex', 'own', 429],
  ] as const)('also ends %s (%s) at its first %d, with the time', check);

  itInSoak.each(['claude', 'codex'] as const)('is read for %s as a date and as milliseconds', async (tool) => {
    const asDate: Answer = (...args) =>
      slowDown(429, { 'retry-after': new Date(Date.now() + FIVE_MINUTES).toUTCString() })(...args);
    await expectWait((await vendorScene(tool, 'api-key', asDate)).call);
    await expectWait((await vendorScene(tool, 'api-key', slowDown(503, { 'retry-after-ms': '300000' }))).call);
  });

  itInSoak('ends Codex on a WebSocket', async () => {
    const error = { type: 'error', status: 429, error: { message: 'Slow down' }, headers: { 'retry-after': '300' } };
    await expectWait((await socketScene((send) => send(error))).call);
  });
});

describe('a reply that fails', () => {
  const invalid = (message: string, code?: string) => failing(400, { type: 'invalid_request_error', code, message });
  const notFound = (message: string) => failing(404, { type: 'not_found_error', message });

  it.each(['claude', 'codex'] as const)('passes for %s when it is a bare 404', async (tool) => {
    expect((await failureAt(tool, 'own', notFound('Not found')))?.cause).toBe('transient');
  });

  const shared: [string, Answer, string][] = [
    ['a 529', failing(529, { type: 'overloaded_error', message: 'Overloaded' }), 'transient'],
    ['a 500', failing(500, { type: 'api_error', message: 'Internal error' }), 'transient'],
    ['a dropped connection', (response) => response.destroy(), 'transient'],
    ['a page with 400', failing(400, PAGE), 'transient'],
    ['a page with 403', failing(403, PAGE), 'transient'],
    ['a page with 404', failing(404, PAGE), 'transient'],
    ['a 403 from the front door', failing(403, { type: 'forbidden', message: 'Request not allowed' }), 'transient'],
    ['a 403 for the key', failing(403, { type: 'permission_error', message: 'Your API key may not do this' }), 'auth'],
    ['a 401', failing(401, { type: 'authentication_error', message: 'No' }), 'auth'],
    ['a 404 for the model', notFound('model: nonesuch'), 'bad_model'],
    ['a 402', failing(402, { type: 'billing_error', message: 'Check your payment details' }), 'balance'],
    ['a spend limit', invalid('You have reached your specified API usage limits.'), 'balance'],
    ['a 400', invalid('messages.3: text content blocks must be non-empty'), 'lost_conversation'],
    ['a 400 in plain text', failing(400, 'Bad input'), 'lost_conversation'],
    ['a 413', failing(413, { type: 'request_too_large', message: 'Too large' }), 'lost_conversation'],
  ];
  const spendCap = { type: 'rate_limit_error', message: 'No', details: { error_code: 'enforced_spend_limit_reached' } };
  const rows: Record<Tool, typeof shared> = {
    claude: [
      ...shared,
      ['an empty balance', invalid('Your credit balance is too low to access the Anthropic API.'), 'balance'],
      ["a tier's spend cap", failing(429, spendCap), 'balance'],
    ],
    codex: [
      ...shared,
      [
        'an empty balance',
        failing(429, { type: 'insufficient_quota', code: 'insufficient_quota', message: 'No' }),
        'balance',
      ],
      ["a project's spend limit", failing(429, { code: 'project_spend_limit_exceeded', message: 'No' }), 'balance'],
      ['spent credit', failing(429, { code: 'credit_balance_exhausted', message: 'No' }), 'balance'],
      [
        "an organization's usage limit",
        failing(429, { code: 'organization_usage_limit_exceeded', message: 'No' }),
        'balance',
      ],
      ['a policy error', invalid('This was flagged.', 'cyber_policy'), 'refusal'],
    ],
  };
  for (const [tool, access] of ways('claude', 'codex')) {
    itInSoak.each(rows[tool])(`is classed for ${tool} (${access}) when it is %s`, async (_, answer, cause) => {
      expect(await failureAt(tool, access, answer)).toMatchObject({ cause });
    });
  }
});

describe.each(['claude', 'codex'] as const)('the scripted model and %s', (tool) => {
  it.each([
    ['refusal', { cause: 'refusal', message: expect.stringContaining('declines this request') }],
    ['no_balance', { cause: 'balance' }],
    ['bad_request', { cause: 'lost_conversation' }],
  ] as const)('play the fault %s', async (fault, failure) => {
    expect((await (await agentScene(tool)).play({ fault })).failure).toMatchObject(failure);
  });

  itInSoak('play an overload with a time to try again', async () => {
    const { play } = await agentScene(tool);
    await expectWait(() => play({ fault: 'overloaded', retry_after: FIVE_MINUTES }));
  });
});

describe('a subscription on paid credits', () => {
  const claudeHeaders = prefixed('anthropic-ratelimit-unified-', {
    status: 'rejected',
    reset: RESET,
    'representative-claim': 'seven_day_opus',
    'overage-status': 'allowed',
    '7d-utilization': 0.2,
    '7d-reset': RESET,
  });
  const headers = {
    claude: claudeHeaders,
    codex: prefixed('x-codex-', {
      'secondary-used-percent': 100,
      'secondary-window-minutes': 10_080,
      'secondary-reset-at': RESET,
      'credits-has-credits': true,
      'credits-unlimited': false,
    }),
  };
  const full = { window: 'weekly', percent: 100, resetsAt: RESET * 1000 };
  const stopped = { cause: 'usage_limit', resetsAt: RESET * 1000, message: expect.stringContaining('extra_usage') };
  const working =
    (tool: Tool, command: string): Answer =>
    (response, call) =>
      stream(response, call.act('call_1', { shell: command }) ?? call.result(DONE), headers[tool]);

  it.each(['claude', 'codex'] as const)('ends %s at once, with the window full', async (tool) => {
    const { call, bodies } = await vendorScene(tool, 'own', working(tool, 'sleep 60'));
    const { failure, events } = await call();
    expect(failure).toEqual(stopped);
    expect(bodies).toHaveLength(1);
    const { readings } = events.findLast((event) => event.type === 'quota') ?? {};
    expect(readings).toContainEqual(tool === 'claude' ? { ...full, model: 'opus' } : full);
  });

  itInSoak.each(['claude', 'codex'] as const)('lets %s finish when that is allowed', async (tool) => {
    const { call } = await vendorScene(tool, 'own', working(tool, 'true'));
    expect((await call({ allowsExtraUsage: true })).ending).toEqual({ type: 'result', value: DONE });
  });

  itInSoak('ends Codex on a WebSocket', async () => {
    const rate_limits = { secondary: { used_percent: 100, window_minutes: 10_080, reset_at: RESET } };
    const credits = { has_credits: true, unlimited: false };
    const { call } = await socketScene((send) => send({ type: 'codex.rate_limits', rate_limits, credits }));
    expect((await call()).failure).toEqual(stopped);
  });

  itInSoak('does not make a usage limit of a later 529', async () => {
    const overloaded = failing(529, { type: 'overloaded_error', message: 'Overloaded' }, { 'x-should-retry': 'false' });
    const { call } = await vendorScene('claude', 'own', (response, request, count) =>
      (count === 1 ? working('claude', 'true') : overloaded)(response, request, count),
    );
    expect((await call({ allowsExtraUsage: true })).failure).toEqual({
      cause: 'transient',
      message: expect.any(String),
    });
  });

  itInSoak("is a usage limit without credits, and the conversation's spend is kept", async () => {
    const limited = { ...claudeHeaders, 'anthropic-ratelimit-unified-overage-status': 'rejected' };
    const { call } = await vendorScene('claude', 'own', (response, request, count) =>
      count === 2
        ? failing(429, { type: 'rate_limit_error', message: 'No' }, limited)(response, request, count)
        : stream(response, request.act('call_1', { shell: 'true' }) ?? request.result(DONE)),
    );
    const { failure, conversation } = await call();
    expect(failure).toMatchObject({ cause: 'usage_limit', resetsAt: RESET * 1000 });
    expect((await call({ conversation })).spend?.outputTokens).toBe(200);
  });
});

describe('one tool call that streams for longer than limits.idle', () => {
  const limits = { step: 120_000, idle: 5000 };
  const pieces: Record<Tool, Frame> = {
    claude: { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json: ' ' } },
    codex: { type: 'response.custom_tool_call_input.delta', item_id: 'item_1', delta: ' ' },
  };
  async function trickle(tool: Tool, call: ModelCall, send: (frame: Frame) => void) {
    const frames = call.result(DONE);
    const opening = frames.splice(0, tool === 'claude' ? 2 : 1);
    opening.forEach(send);
    for (let count = 0; count < 35; count++) await sleep(200).then(() => send(pieces[tool]));
    frames.forEach(send);
  }
  function expectQuietSuccess({ ending, logFile }: { ending: object; logFile: string }) {
    expect(ending).toEqual({ type: 'result', value: DONE });
    const logged = readFileSync(logFile, 'utf8') + readFileSync(`${logFile}.stderr`, 'utf8');
    expect(logged).not.toMatch(/input_json_delta|input\.delta|Store tags|payload/);
  }

  itInSoak.each(['claude', 'codex'] as const)("is no silence of %s's, and stays out of the log", async (tool) => {
    const { call } = await vendorScene(tool, 'api-key', async (response, request) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      await trickle(tool, request, (frame) => response.write(sse([frame])));
      response.end();
    });
    expectQuietSuccess(await call({ limits }));
  });

  it.each(['claude', 'codex'] as const)("stays out of %s's log, like any other", async (tool) => {
    const { call } = await vendorScene(tool, 'api-key', (response, request) =>
      stream(response, request.result(DONE).toSpliced(tool === 'claude' ? 2 : 1, 0, pieces[tool])),
    );
    expectQuietSuccess(await call());
  });

  itInSoak('is no silence on a WebSocket', async () => {
    const { call } = await socketScene((send, request) => trickle('codex', request, send));
    expectQuietSuccess(await call({ limits }));
  });
});

describe('the first request', () => {
  async function firstRequest(tool: Tool, model: string | null) {
    const { call, bodies, url } = await vendorScene(tool, 'api-key', (response, request) =>
      stream(response, request.result(DONE)),
    );
    expect((await call({ role: roleOf(tool, { model, baseUrl: url }), effort: 'high' })).ending.type).toBe('result');
    return JSON.parse(bodies[0] ?? '');
  }

  it("of Codex's has the effort, and no tool for asking the user", async () => {
    const { reasoning, input } = await firstRequest('codex', null);
    expect(reasoning.effort).toBe('high');
    const tools = JSON.stringify(input.find(({ type }: Frame) => type === 'additional_tools'));
    expect([tools.includes('exec_command'), tools.includes('request_user_input')]).toEqual([true, false]);
  });

  itInSoak("of Claude Code's has the effort, unless the model takes none", async () => {
    expect((await firstRequest('claude', null)).output_config.effort).toBe('high');
    expect((await firstRequest('claude', 'claude-haiku-4-5')).output_config?.effort).toBeUndefined();
  });
});
