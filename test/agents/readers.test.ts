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
    ['overlong conversation', [failed({ terminal_reason: 'prompt_too_long' })], 'lost_conversation'],
    ['failure to meet the schema', [failed({ terminal_reason: 'structured_output_retry_exhausted' })], 'no_result'],
  ])('%s is read for what it is', (_, lines, cause) => {
    expect(read('claude', ...lines).at(-1)).toMatchObject({ type: 'failed', failure: { cause } });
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
    ['{"error":{"message":"You’ve hit your usage limit"}}', 'other'],
  ])('failure "%s" is %s even without its transcript', (message, cause) => {
    expect(read('codex', { type: 'turn.failed', error: { message } })).toMatchObject([{ failure: { cause } }]);
  });
});
