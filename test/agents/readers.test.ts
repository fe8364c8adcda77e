import { describe, expect, test } from 'vitest';
import { adapters } from '../../src/agents/adapters.js';
import type { Tool } from '../../src/config/tools.js';

function read(tool: Tool, ...lines: unknown[]) {
  return lines.map((line) => JSON.stringify(line)).flatMap(adapters[tool].reader());
}

test.each(['claude', 'codex'] as const)("%s's reader passes over what it does not know", (tool) => {
  expect(read(tool, null, 3, { type: 'novelty' }, { type: 'item.completed', item: { type: 'novelty' } })).toEqual([]);
  expect(adapters[tool].reader()('{"type":')).toEqual([]);
});

test('a conversation id that could pass for a flag is not taken', () => {
  expect(read('claude', { type: 'system', subtype: 'init', session_id: '--help' })).toEqual([]);
  expect(read('codex', { type: 'thread.started', thread_id: '--last' })).toEqual([]);
});

describe("Claude Code's", () => {
  const limit = (rate_limit_info: object) => ({ type: 'rate_limit_event', rate_limit_info });
  const failed = (fields: object) => ({ type: 'result', subtype: 'success', is_error: true, ...fields });
  const answered = (api_error_status: number | null, error: string, result: string, fields = {}) => [
    { type: 'assistant', error },
    failed({ api_error_status, result, ...fields }),
  ];
  const tooMany = [{ type: 'assistant', error: 'rate_limit' }, failed({ api_error_status: 429 })];

  test.each([
    [
      'allowed limit with rejected overage',
      [limit({ status: 'allowed', overageStatus: 'rejected', resetsAt: 9 }), ...tooMany],
      'transient',
    ],
    ['rejection without a reset time', [limit({ status: 'rejected' }), ...tooMany], 'transient'],
    [
      'usage limit without a reset time',
      [{ type: 'assistant', error: 'rate_limit', api_error: 'usage_limit_reached' }, failed({})],
      'usage_limit',
    ],
    ['talk of a usage limit', [failed({ result: "You've hit your usage limit" })], 'other'],
    [
      '529 after a rejected window',
      [limit({ status: 'rejected', resetsAt: 9 }), ...answered(529, 'server_error', 'Overloaded')],
      'transient',
    ],
    ['plain 429 after a rejected window', [limit({ status: 'rejected', resetsAt: 9 }), ...tooMany], 'transient'],
    [
      'broken connection',
      answered(null, 'server_error', 'Connection error', { api_error: 'connection_failed' }),
      'transient',
    ],
    [
      'page in place of a reply',
      answered(null, 'unknown', 'malformed', { api_error: 'unexpected_response' }),
      'transient',
    ],
    ['408', answered(408, 'unknown', 'Timeout'), 'transient'],
    [
      '404 that is not from the API',
      answered(404, 'model_not_found', "There's an issue with the selected model"),
      'transient',
    ],
    ['403 from the front door', answered(403, 'authentication_failed', 'API Error: 403 Just a moment'), 'transient'],
    ['revoked token', answered(403, 'authentication_failed', 'Failed', { api_error: 'token_revoked' }), 'auth'],
    ['disabled organization', answered(400, 'invalid_request', 'No', { api_error: 'org_disabled_credential' }), 'auth'],
    ['empty balance', answered(400, 'billing_error', 'Credit balance is too low'), 'balance'],
    [
      'workspace limit',
      answered(429, 'rate_limit', 'You have reached your specified workspace API usage limits'),
      'balance',
    ],
    ["refusal of pilot's own", answered(402, 'unknown', 'No', { api_error_type: 'pilot_refused' }), 'other'],
    [
      'torn history',
      answered(400, 'invalid_request', 'API Error: 400 due to tool use concurrency issues.'),
      'lost_conversation',
    ],
    [
      'filtered output',
      answered(400, 'unknown', 'API Error: 400 Output blocked by content filtering policy'),
      'refusal',
    ],
    ['refusal', answered(null, 'invalid_request', 'Flagged', { stop_reason: 'refusal' }), 'refusal'],
    ['overlong conversation', [failed({ terminal_reason: 'prompt_too_long' })], 'lost_conversation'],
    ['failure to meet the schema', [failed({ terminal_reason: 'structured_output_retry_exhausted' })], 'no_result'],
  ])('%s is read for what it is', (_, lines, cause) => {
    expect(read('claude', ...lines).at(-1)).toMatchObject({ type: 'failed', failure: { cause } });
  });

  test.each([
    ['short wait', { attempt: 5, retry_delay_ms: 9000 }, { type: 'notice' }],
    ['long wait', { retry_delay_ms: 50_000 }, { type: 'stalled', failure: { resetsAt: expect.any(Number) } }],
    ['try past its count', { attempt: 6 }, { type: 'stalled', failure: { cause: 'transient' } }],
    ['wait for a window', { usage_limit: { resets_at: 9 } }, { failure: { cause: 'usage_limit', resetsAt: 9000 } }],
  ])('%s is left to it or taken over', (_, fields, event) => {
    const retry = { type: 'system', subtype: 'api_retry', attempt: 1, max_retries: 5, retry_delay_ms: 500 };
    expect(read('claude', { ...retry, ...fields })).toMatchObject([event]);
  });

  test("warning about one model's window is a reading of that window", () => {
    const warning = { status: 'allowed_warning', rateLimitType: 'seven_day_sonnet', utilization: 0.85, resetsAt: 9 };
    expect(read('claude', limit(warning))).toEqual([
      { type: 'quota', readings: [{ window: 'weekly', model: 'sonnet', percent: 85, resetsAt: 9000 }] },
    ]);
  });

  test('use of credits is seen although no window is full', () => {
    expect(read('claude', limit({ status: 'allowed', overageInUse: true }))).toEqual([{ type: 'paid_credits' }]);
  });

  test('result stands after an error that it recovered from', () => {
    const result = { type: 'result', is_error: false, structured_output: { a: 1 } };
    const events = read('claude', limit({ status: 'rejected', resetsAt: 9 }), tooMany[0], result);
    expect(events).toEqual([{ type: 'result', value: { a: 1 } }]);
  });
});

describe("Codex's", () => {
  const item = (fields: object) => ({ type: 'item.completed', item: { id: 'item_0', ...fields } });
  const answer = item({ type: 'agent_message', text: '{"verdict":"approve"}' });

  test('answer is no result when its tools could not run', () => {
    const warning = item({ type: 'error', message: 'Code Mode is unavailable because failed to spawn code-mode host' });
    expect(read('codex', warning, answer, { type: 'turn.completed' }).at(-1)).toMatchObject({
      failure: { cause: 'other', message: expect.stringContaining('code-mode host') },
    });
  });

  test('answer stands after an error that it recovered from', () => {
    const events = read('codex', { type: 'error', message: 'Reconnecting... 1/5' }, answer, { type: 'turn.completed' });
    expect(events.at(-1)).toEqual({ type: 'result', value: { verdict: 'approve' } });
  });

  test('edit counts as a tool call although it reports only its end', () => {
    expect(read('codex', item({ type: 'file_change', changes: [{ path: 'a.ts' }] }))).toMatchObject([
      { type: 'tool_started', detail: 'a.ts' },
      { type: 'tool_finished', failed: false },
    ]);
  });

  test.each([
    ['You’ve hit your usage limit. Try again at 5 PM.', 'usage_limit'],
    ['unexpected status 401 Unauthorized', 'auth'],
    ['exceeded retry limit, last status: 429 Too Many Requests', 'transient'],
    ['{"error":{"code":"model_not_found","message":"No such model"}}', 'bad_model'],
    ['{"error":{"message":"You’ve hit your usage limit"}}', 'lost_conversation'],
    ['{"error":{"type":"pilot_refused","message":"The model server redirects"}}', 'other'],
    ['{"detail":"The \'x\' model is not supported when using Codex with a ChatGPT account."}', 'bad_model'],
    ['The model `x` does not exist or you do not have access to it.', 'bad_model'],
    ['unexpected status 404 Not Found: Unknown error, url: https://example.test/model/responses', 'transient'],
    ['unexpected status 403 Forbidden: Project `p` does not have access to model `x`, url: u', 'bad_model'],
    ['unexpected status 403 Forbidden: You have insufficient permissions for this operation., url: u', 'auth'],
    ['unexpected status 403 Forbidden: Country, region, or territory not supported, url: u', 'transient'],
    ['Access blocked by Cloudflare. This usually happens when connecting from a restricted region', 'transient'],
    ['unexpected status 402 Payment Required: {"detail":{"code":"deactivated_workspace"}}, url: u', 'balance'],
    ['unexpected status 408 Request Timeout', 'transient'],
    ['unexpected status 422 Unprocessable Entity: nope, url: u', 'lost_conversation'],
    ['unexpected status 502 Bad Gateway: <html>Check your account</html>, url: u', 'transient'],
    ['workspace routing discovery failed', 'transient'],
    ['workspace routing discovery unauthorized (401)', 'auth'],
    ['Connection failed: error sending request', 'transient'],
    ['rate limit exceeded: Rate limit reached. Add a payment method on the billing page.', 'transient'],
    ['Quota exceeded. Check your plan and billing details.', 'balance'],
    ['Your API project has reached its spend limit.', 'balance'],
    ['Your workspace is out of credits. Add credits to continue.', 'balance'],
    ['stream disconnected before completion: Incomplete response returned, reason: content_filter', 'refusal'],
  ])('failure "%s" is %s even without its transcript', (message, cause) => {
    expect(read('codex', { type: 'turn.failed', error: { message } })).toMatchObject([{ failure: { cause } }]);
  });
});
