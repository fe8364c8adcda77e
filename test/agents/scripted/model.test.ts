import { expect, test } from 'vitest';
import type { ScriptTurn } from '../../../src/agents/scripted/script.js';
import { listeningBroker } from '../../sandbox/broker/servers.js';
import { modelPlaying } from '../scene.js';

const PROMPT = { role: 'user', content: 'Store tags' };

async function claudeCalling(turn: ScriptTurn) {
  const { broker, send } = await listeningBroker();
  broker.grant({ endpoint: { placeholder: 'ticket', route: modelPlaying('claude', turn) } });
  const headers = { 'x-api-key': 'ticket', 'anthropic-version': '2023-06-01' };
  const tools = [{ name: 'Bash' }, { name: 'StructuredOutput' }];
  return (...messages: object[]) =>
    send('POST', '/v1/messages', headers, JSON.stringify({ model: 'm', tools, messages }));
}

const answerTo = (id?: string) => ({ role: 'user', content: [{ type: 'tool_result', tool_use_id: id }] });

test("the command is given until the conversation holds its output, and another attempt's does not count", async () => {
  const call = await claudeCalling({ shell: 'make' });
  const id = /call_\w+/.exec((await call(PROMPT)).body)?.[0];
  expect((await call(PROMPT)).body).toContain(`"${id}"`);
  expect((await call(PROMPT, answerTo('call_earlier'))).body).toContain(`"${id}"`);
  expect((await call(PROMPT, answerTo(id))).body).toContain('StructuredOutput');
});

test('a prompt that lacks expected text is refused, naming only what is missing', async () => {
  const call = await claudeCalling({ expect_prompt: ['tags', 'labels'] });
  const { status, body } = await call(PROMPT);
  expect(status).toBe(402);
  expect(JSON.parse(body).error.message).toContain('to hold "labels", and');
});

test('a limit falls on the weekly window when the script fills that one', async () => {
  const call = await claudeCalling({ fault: 'usage_limit', usage: { five_hour: 20, weekly: 100 } });
  expect((await call(PROMPT)).headers).toMatchObject({
    'anthropic-ratelimit-unified-representative-claim': 'seven_day',
    'anthropic-ratelimit-unified-7d-status': 'rejected',
    'anthropic-ratelimit-unified-5h-utilization': '0.2',
  });
});

test('a request of another shape is refused', async () => {
  const call = await claudeCalling({});
  expect((await call({ nonsense: true })).status).toBe(402);
});
