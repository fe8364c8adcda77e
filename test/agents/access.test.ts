import { expect, test } from 'vitest';
import { modelHosts } from '../../src/agents/access.js';
import { credentialFor } from '../../src/agents/credentials.js';
import { roleOf } from './scene.js';

const env = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o\n', CLAUDE_CODE_OAUTH_TOKEN: 't', TEAM_KEY: 'k' };

test.each([
  ['a login ignores ambient keys', roleOf('claude'), { kind: 'login' }],
  ['a runner brings its own', roleOf('claude', { runner: ['ssh', 'box'] }), { kind: 'runner' }],
  ["Claude's key has its usual variable", roleOf('claude', { auth: 'api-key' }), { kind: 'api-key', key: 'a' }],
  ["Codex's key has its usual variable", roleOf('codex', { auth: 'api-key' }), { kind: 'api-key', key: 'o' }],
  ['a token has its usual variable', roleOf('claude', { auth: 'token' }), { kind: 'token', token: 't' }],
  ['a named variable wins', roleOf('codex', { auth: 'api-key', apiKeyEnv: 'TEAM_KEY' }), { kind: 'api-key', key: 'k' }],
])('%s', (_, role, credential) => {
  expect(credentialFor(role, env)).toEqual(credential);
});

test('a named variable that is unset is an error, although the usual one is set', () => {
  const role = roleOf('claude', { auth: 'api-key', apiKeyEnv: 'NIGHT_KEY' });
  expect(() => credentialFor(role, env)).toThrow(
    expect.objectContaining({ cure: expect.stringContaining('Set NIGHT_KEY') }),
  );
});

test('a key that cannot be sent is an error that does not quote it', () => {
  const role = roleOf('claude', { auth: 'api-key' });
  expect(() => credentialFor(role, { ANTHROPIC_API_KEY: 'top\nsecret' })).toThrow(/^(?!.*secret).*line break/s);
});

test("the model hosts are both vendors' and the roles' own", () => {
  const hosts = modelHosts([roleOf('codex', { baseUrl: 'http://localhost:11434/v1' })]);
  expect(hosts).toEqual(expect.arrayContaining(['api.anthropic.com', 'chatgpt.com', 'localhost:11434']));
});
