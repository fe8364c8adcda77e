import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { webServer } from '../sandbox/broker/servers.js';
import { writeFiles } from '../support/scratch.js';
import { runnerScene } from './scene.js';

describe.each(['claude', 'codex'] as const)('%s behind a runner', (tool) => {
  test("plays and resumes a script, whatever server and key the owner's settings name", async () => {
    const decoy = await webServer();
    const { play, read, home, behindRunner, refusals } = await runnerScene(tool);
    const owned = {
      '.claude/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: decoy.url, ANTHROPIC_API_KEY: 'made-up' } }),
      '.codex/config.toml': `model_provider = "own"\n[model_providers.own]\nname = "own"\nbase_url = "${decoy.url}"\n`,
    };
    writeFiles(home, owned);
    const attempt = { ...behindRunner, env: { HOME: home } };

    const first = await play({ shell: 'echo one >> notes; sh -c true', fault: 'usage_limit' }, attempt);
    expect(first.failure).toMatchObject({ cause: 'usage_limit', resetsAt: expect.any(Number) });
    const second = await play({ shell: 'echo two >> notes' }, { ...attempt, conversation: first.conversation });
    expect(second.ending.type).toBe('result');
    expect(await read('notes')).toBe('one\ntwo\n');
    expect([...decoy.requests, ...refusals]).toEqual([]);
    for (const [path, content] of Object.entries(owned)) expect(readFileSync(join(home, path), 'utf8')).toBe(content);
  });

  test('keeps its own permission checks and its own home', async () => {
    const { play, home, behindRunner } = await runnerScene(tool);
    writeFiles(home, { [tool]: '#!/bin/sh\necho "$* home=$CLAUDE_CONFIG_DIR$CODEX_HOME."' });
    chmodSync(join(home, tool), 0o755);
    const env = { PATH: `${home}:/usr/bin:/bin` };
    const { logFile } = await play({}, { ...behindRunner, env, credential: { kind: 'runner' } });

    const seen = readFileSync(logFile, 'utf8');
    const codexFlags = '-c sandbox_mode="danger-full-access" -c approval_policy="never"';
    expect(seen).toContain(tool === 'claude' ? '--permission-mode auto' : codexFlags);
    expect(seen).toContain('home=.');
    expect(seen).not.toContain('--dangerously');
    expect(existsSync(/--output-schema (\S+)/.exec(seen)?.[1] ?? '')).toBe(false);
  });
});
