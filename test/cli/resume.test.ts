import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { type Project, project, SOON, stepsOf } from '../support/project.js';
import { describeWithEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';

const HALF_WAY = [{ step: 'implement', shell: 'echo half > half.txt', fault: 'hang' }];
const THE_REST = [{ step: 'implement', expect_prompt: 'You were interrupted', shell: 'mv half.txt whole.txt' }];

async function untilHalfWay(shop: Project) {
  const log = 'tmp/koryluspilot/plan/logs/1-1/001-implement.jsonl';
  await expect.poll(() => shop.has(log) && shop.read(log).includes('tool_result'), SOON).toBe(true);
}

function resumesAfterAKill(runtime: 'host' | 'docker') {
  (runtime === 'host' ? it : itInSoak)(
    'continues the conversation on its half-written files after SIGKILL',
    async () => {
      const shop = project({ runtime, turns: HALF_WAY });
      const first = shop.run();
      await untilHalfWay(shop);
      expect((await shop.status()).state).toBe('running');
      expect(await shop.run()).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('Another pilot is running'),
      });
      first.kill('SIGKILL');
      await first;
      appendFileSync(join(shop.root, '.git/koryluspilot/plan/journal.jsonl'), '{"at":"2026-01-01T00:0');
      expect(await shop.status()).toMatchObject({
        state: 'interrupted',
        tasks: [{ state: 'running', step: 'implement' }],
      });

      shop.setScript(THE_REST);
      const { exitCode, all } = await shop.pilot('run');

      expect(exitCode, all).toBe(0);
      expect(shop.git('show', 'plan-1-1:whole.txt')).toBe('half');
      const [before, after] = shop.events('conversation_known').map(({ conversation }) => conversation);
      expect(after).toBe(before);
      expect(shop.subjects('main..plan-1-1')).toHaveLength(1);
    },
  );
}

describe('on the host', () => {
  resumesAfterAKill('host');

  it('ends with exit 1 on Ctrl-C, and counts no failure', async () => {
    const shop = project({ turns: HALF_WAY });
    const first = shop.run();
    await untilHalfWay(shop);
    first.kill('SIGINT');

    expect(await first).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Interrupted') });
    expect(shop.events('attempt_finished')).toEqual([]);
    expect(existsSync(join(shop.root, 'tmp/koryluspilot/plan/state.json'))).toBe(true);
  });

  itInSoak('waits out a usage limit and goes on with the same files', async () => {
    const shop = project({
      turns: [
        { step: 'implement', shell: 'echo half > half.txt', fault: 'usage_limit', usage: { resets_in: '2s' } },
        { step: 'implement', shell: 'mv half.txt whole.txt' },
      ],
    });
    const { exitCode, all } = await shop.run();

    expect(exitCode, all).toBe(0);
    expect(stepsOf(shop)).toEqual(['implement implementer', 'implement implementer', 'review reviewer']);
    expect(shop.filesOn('plan-1-1')).toContain('whole.txt');
  });
});

describeWithEngine('in containers', () => resumesAfterAKill('docker'));
