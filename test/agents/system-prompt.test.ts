import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { adapters } from '../../src/agents/adapters.js';
import type { Tool } from '../../src/config/tools.js';
import { itInSoak } from '../support/soak.js';
import { agentScene, overheard, runnerScene } from './scene.js';

const LONG = `${'Keep \'é\' "$HOME" \\ \u001b\u007f safe.\n'.repeat(10_000)}Rule one`;

/** Runs attempts in one conversation, and gives what the model got in each. */
async function conversationWith(tool: Tool, place: 'sandbox' | 'runner') {
  const runner = place === 'runner' ? await runnerScene(tool) : null;
  const { play } = runner ?? (await agentScene(tool));
  const where = runner && { ...runner.behindRunner, env: { HOME: runner.home } };
  let conversation: string | null = null;
  async function say(systemPrompt: string) {
    const { route, bodies } = overheard(tool, {});
    const outcome = await play({}, { ...where, systemPrompt, conversation, credential: { kind: 'scripted', route } });
    expect(outcome.ending).toMatchObject({ type: 'result' });
    conversation = outcome.conversation;
    const body = bodies.at(-1) ?? '';
    return { body, prompt: adapters[tool].wire.read(JSON.parse(body)).prompt };
  }
  return { say, home: runner?.home ?? '' };
}

describe.each(['claude', 'codex'] as const)('the real %s', (tool) => {
  it.each(['sandbox', 'runner'] as const)('in a %s gets a long system prompt, and another on resume', async (place) => {
    const { say, home } = await conversationWith(tool, place);
    const first = await say(LONG);
    expect([first.prompt.includes(LONG), first.prompt.includes('Store tags')]).toEqual([true, true]);
    const second = await say('Rule two');
    expect(second.prompt).toContain('Rule two');
    expect(second.prompt.includes('Rule one')).toBe(false);
    if (place === 'runner') expect(readdirSync(home, { recursive: true }).join()).not.toContain('.config.toml');
  });

  itInSoak('gets an unchanged system prompt only once, and none after it is withdrawn', async () => {
    const { say } = await conversationWith(tool, 'sandbox');
    for (const rule of ['Rule one', 'Rule two']) {
      await say(rule);
      const { body, prompt } = await say(rule);
      expect(body.split(rule)).toHaveLength(2);
      expect(prompt).toContain(rule);
    }
    expect((await say('Rule one')).prompt).toContain('Rule one');
    expect((await say('')).prompt).not.toContain('Rule');
  });
});

it('a resumed Codex is told only the sections that follow those it has, and only the first time', async () => {
  const { say } = await conversationWith('codex', 'sandbox');
  const rules = (step: string) => `## The plan\n\nSell tea.\n\n## How to ${step}\n\nWith care.`;
  await say(rules('review'));
  const { body, prompt } = await say(rules('mend'));
  expect(body.split('Sell tea.')).toHaveLength(2);
  expect(prompt).toContain('from the heading "## How to review" on');
  expect((await say(rules('mend'))).body.split('## How to mend')).toHaveLength(2);
  expect((await say(rules('review'))).prompt).toContain(rules('review'));
});
