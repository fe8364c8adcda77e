import { describe, expect, it } from 'vitest';
import { resultIn } from '../../../src/agents/acp/result.js';
import { setAside } from '../../../src/agents/set-aside.js';
import { Clone } from '../../../src/gate/clone.js';
import { Hub } from '../../../src/git/hub.js';
import { sh } from '../../support/sandboxes.js';
import { scratchDir, writeFiles } from '../../support/scratch.js';
import { agentScene, roleOf } from '../scene.js';

/** An agent that answers each prompt with the next of `replies`: a message, an error or an exit code. */
const AGENT = `
const replies = JSON.parse(process.argv[1]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
console.log('Welcome to the agent!');
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') return send({ id, result: { protocolVersion: 1 } });
  if (method === 'session/new') return send({ id, result: { sessionId: 'one' } });
  require('node:fs').appendFileSync('prompts', params.prompt[0].text + '\\n---\\n');
  const reply = replies.shift();
  if (typeof reply === 'number') process.exit(reply);
  if (reply.code) return send({ id, error: reply });
  const update = (update) => send({ method: 'session/update', params: { sessionId: 'one', update } });
  update({ sessionUpdate: 'of_a_later_version' });
  for (const text of reply) update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  send({ id, result: { stopReason: 'end_turn' } });
});`;

async function agentThat(...replies: unknown[]) {
  const { play, read } = await agentScene('acp');
  const role = roleOf('acp', { command: [process.execPath, '-e', AGENT, JSON.stringify(replies)] });
  return {
    ...(await play({}, { role, systemPrompt: 'The rules.' })),
    prompts: (await read('prompts')).split('\n---\n'),
  };
}

describe('an agent that pilot does not know', () => {
  it('is told what is wrong with its result, and says that it cannot resume', async () => {
    const { ending, prompts, events, conversation } = await agentThat(
      'All done!',
      '{"summary":1}',
      'Here: {"summary":"Done"}',
    );
    expect(ending).toEqual({ type: 'result', value: { summary: 'Done' } });
    expect(prompts).toEqual([
      expect.stringMatching(/The rules.*"required":\["summary"\].*Store tags$/s),
      expect.stringContaining('no JSON object'),
      expect.stringMatching(/expected string.*at summary/s),
      '',
    ]);
    expect(conversation).toBeNull();
    expect(events).toContainEqual({ type: 'notice', isWarning: true, text: expect.stringContaining('cannot resume') });
  });

  it.each([
    ['never gives a result', ['a', 'b', 'You have hit your usage limit.'], 'no_result', 'It last said: You have hit'],
    ['exits', [3], 'other', 'exited with code 3'],
    ['needs a sign-in', [{ code: -32_000, message: 'Authentication required' }], 'auth', 'Authentication required'],
    ['passes on a status', [{ code: 503, message: 'Busy' }], 'transient', 'Busy'],
  ])('that %s has failed', async (_, replies, cause, message) => {
    expect((await agentThat(...replies)).failure).toEqual({ cause, message: expect.stringContaining(message) });
  });
});

it.each([
  'Done.\n```json\n{"summary":"a {\\"b\\"}"}\n```\nBye.',
  'I changed {"x": 1} in the config.\n{ "summary": "a {\\"b\\"}" }',
  '{"summary":"draft"}\n{"summary":"a {\\"b\\"}"}',
])('finds the result in %j', (message) => {
  expect(resultIn(message, { type: 'object', required: ['summary'] })).toEqual({ value: { summary: 'a {"b"}' } });
});

it('has files that a killed run had set aside put back at its next look at the clone', async () => {
  const { sandbox } = await agentScene('acp');
  writeFiles(sandbox.paths.clone, {
    'AGENTS.md': 'a',
    '.github/hooks/b c.json': 'b',
    '-web/GEMINI.md': 'c',
    'kept.md': 'd',
  });
  const files = async () => (await sh(sandbox, 'git ls-files --others')).stdout;
  const before = await files();

  await setAside(sandbox, ['-web/GEMINI.md', 'kept.md']);
  expect(await files()).toBe('kept.md\n');
  await new Clone(await Hub.open(scratchDir(), process.env), sandbox).isCheckedOut();

  expect(await files()).toBe(before);
});

it.each([
  ['All done.', /held no JSON object/],
  ['```json\n{"summary":"a",""decisions":[]}\n```', /is not valid JSON: .*""decisions/],
  ['{"summary":"It was cut o', /is not valid JSON: Unterminated/],
])('says what is wrong with the message %j', (message, complaint) => {
  expect(resultIn(message, { type: 'object' })).toEqual({ complaint: expect.stringMatching(complaint) });
});
