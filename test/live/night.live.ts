import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { planOf, project, stepsOf } from '../support/project.js';
import { NETWORK_ENV } from '../support/test-machine.js';
import { CONTEXT, startLocalModel } from './local-server.js';

// One task with a model that nobody scripted. docs/development.md has the settings.

const { PILOT_LIVE_KEY: key, PILOT_LIVE_MODEL: model, PILOT_LIVE_KEEP: keep } = process.env;
const tool = process.env.PILOT_LIVE_TOOL || 'opencode';
const runs = Array.from({ length: Number(process.env.PILOT_LIVE_RUNS || 1) }, (_, index) => index + 1);
const CHECK = 'grep -qix hello greeting.txt';

let local: Awaited<ReturnType<typeof startLocalModel>> | undefined;
beforeAll(async () => {
  if (!key) local = await startLocalModel(model || 'HuggingFaceTB/SmolLM2-1.7B-Instruct');
}, 3_600_000);
afterAll(() => local?.stop());

it.each(runs)(
  'run %i ends in order, and tells the truth',
  async (number) => {
    // Claude Code adds the "/v1" itself.
    const role = local
      ? { tool, model: 'local', base_url: tool === 'claude' ? local.url : `${local.url}/v1`, context_window: CONTEXT }
      : { tool, model, auth: 'api-key', api_key_env: 'PILOT_LIVE_KEY', effort: 'low' };
    const shop = project({
      runtime: 'docker',
      plan: planOf(`**1-1**: Write the word hello in a new file greeting.txt\n  - **Verify**: \`${CHECK}\``),
      env: key ? { ...NETWORK_ENV, PILOT_LIVE_KEY: key } : {},
      config: {
        roles: { implementer: role, reviewer: role },
        max_reviews: 1,
        gate: { commands: ['test -e README.md'], max_reworks: 1 },
        limits: { step: local ? '10m' : '4m', retry_delay: '1s', budget_usd: 0.5 },
        recovery: { ladder: [], max_attempts: 2, outage: '1m' },
      },
    });

    const { exitCode, all } = await shop.pilot('run', 'plan.md');

    const status = await shop.status();
    const outcomes = shop.events('attempt_finished').map(({ outcome }) => outcome.failure?.cause ?? outcome.kind);
    console.log(
      `${all}\nRun ${number}: exit ${exitCode}. ${stepsOf(shop)
        .map((step, index) => `${step}: ${outcomes[index]}`)
        .join('; ')}`,
    );
    if (keep) cpSync(shop.root, join(keep, `${tool}-${Date.now()}`), { recursive: true });
    expect([0, 2], all).toContain(exitCode);
    expect(shop.events('host_refused')).toEqual([]);
    expect(shop.git('status', '--porcelain', '--untracked-files=no')).toBe('');
    if (exitCode === 0) {
      expect(shop.git('show', 'plan-1-1:greeting.txt')).toMatch(/^hello$/im);
      expect(outcomes.at(-1)).toBe('reviewed');
    } else {
      expect(status).toMatchObject({ state: 'stopped', stops: [{ resume: expect.stringContaining('pilot run') }] });
      expect(shop.read('plan.md')).toContain('- [ ] **1-1**');
      expect(shop.events('task_finished')).toEqual([]);
    }
  },
  3_600_000,
);
