import { expect, test } from 'vitest';
import { signIn } from '../../src/agents/sign-in.js';
import type { Terminal } from '../../src/sandbox/sandbox.js';
import { agentScene, roleOf } from './scene.js';

test("Codex's sign-in names the account's setting, before it begins and when it fails", async () => {
  const scene = await agentScene('codex');
  const sandbox = { ...scene.sandbox, run: scene.sandbox.run.bind(scene.sandbox), interact: async () => ({ code: 1 }) };
  const said: string[] = [];
  const terminal = { stderr: { write: (text: string) => said.push(text) } } as unknown as Terminal;
  const error = await signIn({ sandbox, broker: scene.broker, role: roleOf('codex'), terminal }).catch((each) => each);
  expect(said.join()).toContain('device code authorization');
  expect(error.cure).toContain('device code authorization');
  expect(error.cure).not.toContain('reach');
});
