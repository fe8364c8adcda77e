import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Standby } from '../../src/agents/standby.js';
import type { Tool } from '../../src/config/tools.js';
import { SandboxFault } from '../../src/sandbox/sandbox.js';
import { sh } from '../support/sandboxes.js';
import { agentScene, overheard, roleOf } from './scene.js';

/** `calls` holds the program and first argument of each command that the sandbox has been given. */
async function standbyScene(tool: Tool) {
  const scene = await agentScene(tool);
  const calls: string[] = [];
  const sandbox = {
    ...scene.sandbox,
    run: (command) => {
      calls.push(command.argv.slice(0, 2).join(' '));
      return scene.sandbox.run(command);
    },
  };
  const standBy = () => Standby.for({ ...scene.outline, sandbox, systemPrompt: 'Be brief.' }, 'scripted');
  const play = async (standby: Standby, overrides = {}, turn = {}) => {
    const { route, bodies } = overheard(tool, turn);
    calls.length = 0;
    const credential = { kind: 'scripted', route } as const;
    const call = { sandbox, standby, credential, systemPrompt: 'Be brief.', ...overrides };
    return { ...(await scene.play({}, call)), heard: bodies.join() };
  };
  return { ...scene, calls, standBy, play };
}

describe.each(['claude', 'codex'] as const)('%s', (tool) => {
  test('takes a foreseen call as it stands, and hears the prompt byte for byte', async () => {
    const { standBy, play, calls, refusals } = await standbyScene(tool);
    const prompt = `"Tags" \\ 日本語\u2028\r\n\t${'long '.repeat(60_000)}end`;
    const { ending, heard } = await play(await standBy(), { prompt });
    expect(ending).toEqual({ type: 'result', value: { summary: 'Done' } });
    expect(heard.includes(JSON.stringify(prompt).slice(1, -1))).toBe(true);
    // All that is left of Codex is its own run, and the look at its transcript.
    expect(calls).toEqual(tool === 'claude' ? [] : ['codex exec', 'sh -c']);
    expect(refusals).toEqual([]);
  });

  test('starts anew for any other call, and can resume what began on standby', async () => {
    const { standBy, play } = await standbyScene(tool);
    const { conversation } = await play(await standBy(), { prompt: 'First words' });
    const standby = await standBy();
    const { ending, heard } = await play(standby, { conversation, systemPrompt: 'Be thorough.' });
    expect(ending.type).toBe('result');
    expect(['First words', 'Be thorough.'].filter((words) => !heard.includes(words))).toEqual([]);
    expect(standby.cli?.hasEnded).not.toBe(false);
  });
});

test('a CLI that died while it waited costs no attempt', async () => {
  const { standBy, play, calls } = await standbyScene('claude');
  const standby = await standBy();
  await standby.cli?.end();
  expect((await play(standby)).ending.type).toBe('result');
  expect(calls).toContain('claude -p');
});

test('a CLI that has waited is held to the limits of its call, counted from its prompt', async () => {
  const { standBy, play } = await standbyScene('claude');
  const standby = await standBy();
  // Longer than Claude Code waits for a plain prompt.
  await sleep(4000);
  const { failure, heard } = await play(standby, { limits: { step: 120_000, idle: 3000 } }, { fault: 'hang' });
  expect([failure?.cause, heard.includes('Store tags'), standby.cli?.hasEnded]).toEqual(['idle', true, true]);
});

test('the broker takes no model call with the placeholder of a standby', async () => {
  const { standBy, sandbox } = await standbyScene('claude');
  const { placeholder } = await standBy();
  const call = `fetch('${sandbox.gateway}/v1/messages', { method: 'POST', headers: { 'x-api-key': '${placeholder}' } })`;
  const { stdout } = await sh(sandbox, `node -e "${call}.then((reply) => reply.text()).then(console.log)"`);
  expect(stdout).toContain('pilot_refused');
});

test('the model does not answer before the sandbox is prepared, nor when that fails', async () => {
  const { standBy, play, sandbox, read } = await standbyScene('claude');
  const prepare = () => sh(sandbox, 'sleep 1; echo whole >prompt');
  await play(await standBy(), { prepare }, { shell: 'cp prompt seen' });
  expect(await read('seen')).toBe('whole\n');
  const fail = () => Promise.reject(new SandboxFault('No room.', 'Make some.'));
  await expect(play(await standBy(), { prepare: fail }, { shell: 'echo ran >seen' })).rejects.toThrow('No room.');
  expect(await read('seen')).toBe('whole\n');
});

test.each([
  ['a key', roleOf('claude'), 'api-key', true],
  ['a sign-in', roleOf('claude'), 'login', false],
  ['a token', roleOf('claude'), 'token', false],
  ['a runner', roleOf('codex', { runner: ['env'] }), 'scripted', false],
  ['an MCP server', roleOf('claude', { mcp: ['docs'] }), 'api-key', false],
  ['a browser', roleOf('claude', { browser: true }), 'api-key', false],
  ['a CLI that reads settings from the clone', roleOf('opencode'), 'api-key', false],
] as const)('whether a role with %s stands by', (_, role, credential, expected) => {
  expect(Standby.isPossible(role, credential)).toBe(expected);
});
