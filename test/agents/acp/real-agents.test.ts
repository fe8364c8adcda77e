import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { readerFor } from '../../../src/agents/adapters.js';
import { itInSoak } from '../../support/soak.js';
import { agentScene, overheard, roleOf } from '../scene.js';
import { failing, vendorScene } from '../vendor.js';

const PROMPT = 'Keep @Test, $HOME, {env:HOME}, {file:AGENTS.md} and ```fences``` as they are.';

describe.each(['opencode', 'gemini', 'copilot'] as const)('%s', (tool) => {
  itInSoak('resumes its conversation under a new system prompt, and its log tells only of that attempt', async () => {
    const { play, read } = await agentScene(tool);
    const first = await play({ shell: 'echo one > a' }, { systemPrompt: 'The first rules.', prompt: 'Store tags' });
    const { route, bodies } = overheard(tool, { shell: 'echo two | tee -a a', expect_prompt: [PROMPT, 'Go on'] });
    const { conversation, spend } = first;

    const second = await play(
      {},
      {
        conversation,
        spentBefore: spend,
        systemPrompt: PROMPT,
        prompt: 'Go on',
        credential: { kind: 'scripted', route },
      },
    );

    expect(second).toMatchObject({ conversation, ending: { type: 'result' }, toolCalls: { worked: 1, failed: 0 } });
    expect(second.spend).toEqual({ costUsd: null, inputTokens: 4000, outputTokens: 400 });
    expect(await read('a')).toBe('one\ntwo\n');
    expect(bodies[0]).toContain('Store tags');
    expect(bodies[0]).not.toContain('The first rules.');
    const logged = readFileSync(second.logFile, 'utf8').split('\n').flatMap(readerFor(tool));
    expect(JSON.stringify(logged)).not.toContain('echo one');
    expect(logged.slice(-3)).toMatchObject([
      { type: 'tool_started', tool: 'Shell', detail: 'echo two | tee -a a' },
      { type: 'tool_finished', output: expect.stringContaining('two') },
      { type: 'said', text: '{"summary":"Done"}' },
    ]);
  });

  itInSoak('loses a conversation that is not there', async () => {
    const { play } = await agentScene(tool);
    expect((await play({}, { conversation: 'ses_gone' })).failure?.cause).toBe('lost_conversation');
  });

  itInSoak.each([
    ['usage_limit', { cause: 'usage_limit', resetsAt: expect.any(Number) }],
    ['overloaded', { cause: 'transient' }],
    ['cut', { cause: 'transient' }],
    ['unauthorized', { cause: 'auth' }],
    ['no_balance', { cause: 'balance' }],
    ['refusal', { cause: 'refusal' }],
    ['bad_request', { cause: 'lost_conversation' }],
    ['no_result', { cause: 'no_result', message: expect.stringContaining('nothing more to report') }],
    ['hang', { cause: 'idle' }],
  ])('classes the scripted fault %s', async (fault, failure) => {
    const { play } = await agentScene(tool);
    const limits = { step: 120_000, idle: fault === 'hang' ? 12_000 : 120_000 };
    expect((await play({ fault }, { limits })).failure).toMatchObject(failure);
  });

  itInSoak('does not sit through a rate limit that has no end', async () => {
    const { call } = await vendorScene(
      tool,
      'api-key',
      failing(429, { message: 'Slow down.' }, { 'retry-after': '1' }),
    );
    expect((await call()).failure).toMatchObject({ cause: 'transient', message: expect.stringContaining('Slow down') });
  });

  itInSoak('does not ask a web page for ever', async () => {
    const { call, bodies } = await vendorScene(tool, 'api-key', failing(200, '<html>Welcome</html>'));
    expect((await call()).failure).toMatchObject({
      cause: 'transient',
      message: expect.stringContaining('check base_url'),
    });
    expect(bodies.length).toBeLessThan(10);
  });

  itInSoak('waits for a long command', async () => {
    const { play, read } = await agentScene(tool);
    expect((await play({ shell: 'sleep 35; echo late > a' })).ending.type).toBe('result');
    expect(await read('a')).toBe('late\n');
  });

  itInSoak('says that it is not signed in, and reaches only its vendor', async () => {
    const { play, refusals } = await agentScene(tool);
    const role = roleOf(tool, { model: tool === 'opencode' ? 'anthropic/none' : null });
    const { failure } = await play({}, { role, credential: { kind: 'login' }, limits: { step: 60_000, idle: 30_000 } });
    expect(failure?.cause, failure?.message).toMatch(/auth|bad_model/);
    expect(refusals).toEqual([]);
  });
});
