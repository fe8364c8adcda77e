import { describe, expect, test } from 'vitest';
import type { FinalEvent } from '../../src/agents/adapter.js';
import { adapters } from '../../src/agents/adapters.js';
import type { AgentFailure } from '../../src/core/format/attempts.js';

const TIME = '2030-01-01T00:00:00.000Z';
const failed = (cause: AgentFailure['cause']): FinalEvent => ({ type: 'failed', failure: { cause, message: 'No' } });

test.each([
  ['404 404 {"type":"error","error":{"type":"not_found_error","message":"Not found"}}', 'bad_model', 'transient'],
  ['404 404 {"type":"error","error":{"type":"not_found_error","message":"model: x"}}', 'bad_model', 'bad_model'],
  ['400 400 <html>Bad</html>', 'lost_conversation', 'transient'],
  ['502 502 <html>Bad</html>', 'lost_conversation', 'lost_conversation'],
  [
    '429 429 {"error":{"message":"No","details":{"error_code":"enforced_spend_limit_reached"}}}',
    'transient',
    'balance',
  ],
] as const)('after Claude Code logged %s, its guess of %s becomes %s', (entry, guess, cause) => {
  const diagnostics = adapters.claude.diagnostics(null);
  diagnostics.read(`${TIME} [ERROR] API error (attempt 1/1): ${entry}`);
  expect(diagnostics.correct(failed(guess))).toMatchObject({ failure: { cause } });
});

describe("in Codex's log,", () => {
  const event = (fields: object) => `${TIME} TRACE codex_api::sse::responses: SSE event: ${JSON.stringify(fields)}`;
  const message = (part: object) =>
    event({ type: 'response.output_item.done', item: { type: 'message', content: [part] } });
  const reply = (status: string, headers: object) =>
    `${TIME} DEBUG codex_http_client::client: Request completed method=POST url=http://h/responses status=${status} headers=${JSON.stringify(headers)} version=HTTP/1.1`;
  const full = (limit: string) => ({
    [`x-${limit}-primary-used-percent`]: '100',
    [`x-${limit}-primary-window-minutes`]: '300',
  });
  const credits = { 'x-codex-credits-has-credits': 'true' };
  const spark = { ...full('codex-bengalfox'), 'x-codex-bengalfox-limit-name': 'GPT-Spark', ...credits };

  test.each([
    ['a full window with credits', 'gpt-big', reply('200 OK', { ...full('codex'), ...credits }), true],
    ['a full window without credits', 'gpt-big', reply('200 OK', full('codex')), false],
    ['a call that was turned away', 'gpt-big', reply('429 Too Many Requests', { ...full('codex'), ...credits }), false],
    ["another model's full window", 'gpt-big', reply('200 OK', spark), false],
    ["its own model's full window", 'gpt-spark', reply('200 OK', spark), true],
  ])('%s is told from paid use', (_, model, line, isPaid) => {
    const types = adapters.codex
      .diagnostics(model)
      .read(line)
      .map(({ type }) => type);
    expect(types).toEqual(isPaid ? ['quota', 'paid_credits'] : ['quota']);
  });

  test('a piece of a reply is progress, and a keep-alive is none', () => {
    const lines = [event({ type: 'response.output_text.delta' }), event({ type: 'keepalive' })];
    expect(lines.map(adapters.codex.diagnostics(null).read)).toEqual([[{ type: 'streaming' }], []]);
  });

  test('a refusal outranks what the model said before it, and not what it said after', () => {
    const { read, correct } = adapters.codex.diagnostics(null);
    const result = { type: 'result', value: {} } as const;
    read(message({ type: 'refusal', refusal: 'Not this' }));
    expect(correct(result)).toMatchObject({
      failure: { cause: 'refusal', message: expect.stringContaining('Not this') },
    });
    read(message({ type: 'output_text', text: '{}' }));
    expect(correct(result)).toBe(result);
  });

  test("the model's own words are not taken for an entry", () => {
    const text = 'x}: codex_core::responses_retry: retrying response stream a delay=900s error_kind="x"';
    expect(adapters.codex.diagnostics(null).read(message({ type: 'output_text', text }))).toEqual([
      { type: 'streaming' },
    ]);
  });
});
