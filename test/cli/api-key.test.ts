import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { defaultReviewResult, defaultWorkResult } from '../../src/agents/results.js';
import { scriptedModel } from '../../src/agents/scripted/model.js';
import { project } from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';

describeWithEngine('a run that is not scripted', () => {
  it("bills each role's own key at its base_url, and writes the keys nowhere", async () => {
    const cue = { task: '1-1', playedBefore: 0 };
    const script = { turns: [{ step: 'implement' as const, shell: 'env > env.txt' }] };
    const claude = scriptedModel(script, {
      ...cue,
      tool: 'claude',
      step: 'implement',
      defaultResult: defaultWorkResult(),
    });
    const codex = scriptedModel(script, {
      ...cue,
      tool: 'codex',
      step: 'review',
      defaultResult: defaultReviewResult(1),
    });
    const keys = new Set();
    const upstream = createServer((request, response) => {
      keys.add(request.headers['x-api-key'] ?? request.headers.authorization);
      void (request.url?.includes('messages') ? claude : codex)(request, response);
    });
    await once(upstream.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void upstream.close());
    const url = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
    const shop = project({
      runtime: 'docker',
      env: { ANTHROPIC_API_KEY: 'made-up-key-one', SHOP_KEY: 'made-up-key-two' },
      config: {
        roles: {
          implementer: { tool: 'claude', auth: 'api-key', base_url: url },
          reviewer: { tool: 'codex', auth: 'api-key', api_key_env: 'SHOP_KEY', base_url: url },
        },
      },
    });

    const { exitCode, all } = await shop.pilot('run', 'plan.md');

    expect(exitCode, all).toBe(0);
    expect([...keys]).toEqual(['made-up-key-one', 'Bearer made-up-key-two']);
    expect(shop.git('show', 'plan-1-1:env.txt')).toContain('PILOT_TASK=1-1');
    expect(shop.git('log', '-p', 'plan-1-1')).not.toMatch(/made-up-key|scripted$/m);
    expect((await execa('grep', ['-rl', 'made-up-key', shop.dir], { reject: false })).stdout).toBe('');
    expect(await shop.run()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('-restart') });
  });
});
