import { describe, expect, it } from 'vitest';
import { exits, project, SOON, stepsOf, TWO_TASKS, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { standInProject, worked } from '../support/stand-in.js';

const nearlyFull = (resets_in: string) => ({ ...WRITE_NOTE, usage: { five_hour: 88, weekly: 10, resets_in } });
const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

describe('quotas', () => {
  itInSoak('hold a step that would not fit until the reset', async () => {
    const shop = project({ plan: TWO_TASKS, turns: [{ task: '1-1', ...nearlyFull('15s') }] });
    const running = shop.run();
    await expect.poll(() => shop.events('wait_started'), SOON).toHaveLength(1);
    expect(await shop.status()).toMatchObject({ state: 'waiting', waiting: { kind: 'quota', task: '1-2' } });

    expect(await exits(0, running)).toContain(
      'five-hour quota is 88% used, implement may need 15%, and the cap is 90%',
    );
    const reset = shop.events('quota_read')[0].readings[0].resetsAt;
    expect(Date.parse(shop.events('attempt_started')[2].at)).toBeGreaterThanOrEqual(reset);
    expect(shop.has('tmp/koryluspilot/usage.jsonl')).toBe(false);
  });

  it('are asked of a signed-in CLI before the first step, and shown by `pilot usage`', async () => {
    const limits = {
      five_hour: { utilization: 5, resets_at: inAnHour() },
      seven_day: { utilization: 79, resets_at: inAnHour() },
    };
    const shop = standInProject({ usage: [{ limits }] });
    expect(await exits(2, shop.run('--until', '30m'))).toMatch(/Paused.+could not start before/);
    expect(stepsOf(shop)).toEqual([]);

    expect(await exits(0, shop.pilot('usage'))).toMatch(/weekly +█{16}\|░{4} +79% \(cap 80%\) +resets /);
    expect(JSON.parse((await shop.pilot('usage', '--json')).stdout).tools).toMatchObject([
      {
        tool: 'claude',
        windows: [{ percent: 5 }, { window: 'weekly', cap: 80, resets_at: limits.seven_day.resets_at }],
      },
    ]);
  });

  itInSoak(
    'give a step to the fallback when the wait would be long, and the report says what that did to the review',
    async () => {
      const roles = {
        implementer: { tool: 'claude', fallback: 'spare' },
        spare: { tool: 'codex' },
        reviewer: { tool: 'codex' },
      };
      const shop = project({
        config: { roles },
        turns: [
          { step: 'implement', shell: 'echo half > half.txt', fault: 'usage_limit', usage: { resets_in: '2h' } },
          { step: 'implement', expect_prompt: 'Another agent worked on this step', shell: 'mv half.txt whole.txt' },
        ],
      });
      await exits(0, shop.run());

      expect(stepsOf(shop)).toEqual(['implement implementer', 'implement spare', 'review reviewer']);
      expect(shop.git('show', 'plan-1-1:whole.txt')).toBe('half');
      expect(shop.read('docs/private/plans/files/plan/report-1.html')).toContain('same vendor as the implementer');
    },
  );
});

describe('the budget', () => {
  const costing = (total_cost_usd: number) => [{ result: { ...worked(), total_cost_usd } }];

  itInSoak(
    "counts a conversation's cumulative totals once, holds across runs, and is renewed by its printed command",
    async () => {
      const failing = { result: { is_error: true, api_error_status: 500, total_cost_usd: 4 } };
      const config = { limits: { budget_usd: 10, retry_delay: '0s' } };
      const shop = standInProject({ implement: [failing, ...costing(7), ...costing(11)] }, { plan: TWO_TASKS, config });

      expect(await exits(2, shop.run())).toMatch(/task 1-2, review: budget.+\$11.00/s);
      const caps = shop.calls('implement').map((args) => Number(args[args.indexOf('--max-budget-usd') + 1]));
      expect(caps).toEqual([10, 6, 3]);
      expect(await exits(2, shop.run())).toContain('budget');
      await exits(0, shop.resume());
    },
  );

  itInSoak('says that a tool without a price is counted in tokens, and takes a new total', async () => {
    const shop = project({ config: { limits: { budget_usd: 0.0001 } } });
    expect(await exits(2, shop.run())).toContain('codex reports no price');
    shop.setConfig({ limits: { budget_usd: 5 } });
    await exits(0, shop.resume());
    expect(shop.events('budget_renewed')).toEqual([]);
    expect((await shop.pilot('status')).stdout).toMatch(
      /claude: \$0.\d+; codex: [\d,]+ tokens \(it reports no price\)/,
    );
  });
});

describe('pausing', () => {
  itInSoak('lets the step under way end, and the next run goes on from there', async () => {
    const shop = project({ turns: [{ ...WRITE_NOTE, delay: '4s' }] });
    const running = shop.run();
    await expect.poll(() => stepsOf(shop), SOON).toHaveLength(1);
    await exits(0, shop.pilot('pause'));

    expect(await exits(2, running)).toMatch(/Paused.+pilot run plan.md/s);
    expect(await shop.status()).toMatchObject({ state: 'paused', stops: [], tasks: [{ step: 'gate' }] });
    expect(await exits(0, shop.pilot('pause'))).toContain('not running');
    await exits(0, shop.pilot('run'));
    expect(stepsOf(shop)).toEqual(['implement implementer', 'review reviewer']);
  });

  itInSoak('ends a wait, which the next run takes up again', async () => {
    const shop = project({ plan: TWO_TASKS, turns: [nearlyFull('2h')] });
    for (const waits of [1, 2]) {
      const running = shop.run();
      await expect.poll(() => shop.events('wait_started'), SOON).toHaveLength(waits);
      await shop.pilot('pause');
      await exits(2, running);
    }
    const [first, second] = shop.events('wait_started');
    expect(second.wait.until).toBe(first.wait.until);
  });

  it('refuses a time that is none before anything starts', async () => {
    const shop = project();
    expect(await exits(1, shop.run('--until', '25:00'))).toContain('Write it like 07:00');
    expect(shop.has('tmp')).toBe(false);
  });
});
