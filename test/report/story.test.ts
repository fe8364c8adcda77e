import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { ANY_PORT, asks, detached } from '../cli/waiting.js';
import { describeWithBrowser, newPage } from '../support/browser.js';
import { isRunning } from '../support/processes.js';
import { exits, type Project, planOf, project, requestChanges, SOON, WRITE_NOTE } from '../support/project.js';
import { containersOf, describeWithEngine } from '../support/sandboxes.js';
import { itInSoak } from '../support/soak.js';
import { cacheHome } from '../support/test-machine.js';
import { violationsOn } from './served.js';

const WORDS = 'Put it in pkg/__init__.py,\n\n  match src/**/*.ts';
const SECRET = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
const PICTURES = join(cacheHome, 'pictures');

/** A phone on the page of a detached run. It leaves pictures of each stop at two widths, for whoever changes the page. */
async function phoneOn(shop: Project) {
  const { output, pid } = await detached(shop.run('--wait', '--detach'));
  const page = await newPage(320);
  page.setDefaultTimeout(150_000);
  await page.goto(/The page is at (\S+)/.exec(output)?.[1] ?? output);
  mkdirSync(PICTURES, { recursive: true });
  const settle = async (
    reason: string,
    button: string | RegExp,
    more?: (card: ReturnType<Page['locator']>) => Promise<unknown>,
  ) => {
    const card = page.locator('.stop', { has: page.locator('.badge.bad', { hasText: reason }) }).first();
    const id = await card.getAttribute('id');
    await more?.(card);
    for (const width of [1200, 320]) {
      await page.setViewportSize({ width, height: 800 });
      await page.screenshot({ path: join(PICTURES, `${reason}-${width}.png`), fullPage: true });
    }
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    await card.getByRole('button', { name: button }).click();
    await page.locator(`#${id}`).waitFor({ state: 'detached' });
  };
  const ends = async () => {
    await page.getByRole('heading', { name: 'Finished, and ready' }).waitFor();
    await expect.poll(() => isRunning(pid), SOON).toBe(false);
    await page.getByRole('alert').getByText('Connection lost').waitFor();
  };
  return { page, settle, ends };
}

describeWithEngine('a detached run in Docker', () =>
  describeWithBrowser('is answered from the page alone', () => {
    itInSoak('at each kind of stop that a first night can meet', async () => {
      const titles = [
        'Ask',
        'Touch the schema',
        'Puzzle the reviewer',
        'Break the build',
        'Never please',
        'Fail',
        'Leak',
        'Buy ink\n  - **Assignee**: human',
        'Close',
      ];
      const options = [{ text: 'Leave it as it is', recommended: true, defers: true }];
      const shop = project({
        runtime: 'docker',
        plan: planOf(...titles.map((title, index) => `**1-${index + 1}**: ${title}`)),
        files: { 'db/package-lock.json': '{ "version": 1 }\n' },
        config: {
          ...ANY_PORT,
          max_reviews: 1,
          gate: { commands: ['test ! -e broken', 'test -e 1-1.txt'], max_reworks: 0 },
          protected: [{ name: 'db', paths: ['db/**'] }],
          limits: { retry_delay: '50ms', step: '40s' },
        },
        turns: [
          asks('1-1'),
          { ...WRITE_NOTE, task: '1-1', expect_prompt: WORDS },
          { task: '1-2', step: 'implement', shell: `echo '{ "version": 2 }' > db/package-lock.json` },
          {
            task: '1-3',
            step: 'review',
            result: { ...requestChanges({ needs_human: true, options }), verdict: 'comment' },
          },
          { task: '1-3', step: 'fix', expect_prompt: WORDS, shell: 'echo more >> 1-3.txt' },
          { task: '1-4', step: 'implement', shell: 'touch broken' },
          { ...WRITE_NOTE, task: '1-4', expect_prompt: 'Break nothing' },
          { task: '1-5', step: 'review', result: requestChanges() },
          { task: '1-5', step: 'fix', shell: 'echo more >> 1-5.txt' },
          ...['unauthorized', 'no_balance', 'hang'].map((fault) => ({ task: '1-6', step: 'implement', fault })),
          { ...WRITE_NOTE, task: '1-6' },
          { task: '1-7', step: 'implement', shell: `echo ${SECRET} > token.txt` },
          { step: 'amend', expect_prompt: 'Sign it', shell: 'echo signed >> 1-6.txt' },
        ],
      });
      const { page, settle, ends } = await phoneOn(shop);

      await settle('base_broken', 'Go on in spite of it');
      await settle('escalated', 'Send my answer', async (card) => {
        await expect
          .poll(async () => (await containersOf(shop.dataDir)).filter(({ State }) => State === 'running'), SOON)
          .toEqual([]);
        await page.getByRole('button', { name: 'Pause' }).click();
        await page.getByRole('heading', { name: 'Paused' }).waitFor();
        await page.getByRole('button', { name: 'Go on' }).click();
        await card.getByLabel('Your answer').fill(WORDS);
      });
      await settle('protected_area', /^Waive/, async (card) => {
        expect(await card.locator('ins').innerText()).toContain('"version": 2');
        expect(await violationsOn(page)).toEqual([]);
        await page.reload();
      });
      await settle('review_question', 'Send my answer', async (card) => {
        await card.getByLabel('Leave it as it is').check();
        await card.getByLabel('In your own words').fill(WORDS);
      });
      await settle('gate_failed', 'Try again');
      await settle('gate_failed', 'Do it again from nothing', async (card) => {
        await card.getByLabel('A note for the agent').fill('Break nothing');
        await card.getByText('Give this work up').click();
      });
      await settle('review_limit', 'Finish it');
      // The person keeps working beside it, and the next retry finds their edit.
      await settle('auth', 'Try again', async () =>
        shop.write({ 'plan.md': shop.read('plan.md').replace('Close', 'Close the shop') }),
      );
      await settle('plan_changed', 'Accept the change');
      await settle('agent_failed', 'Try again');
      await settle('timeout', 'Try again', async () => shop.git('branch', 'plan-1-6'));
      await settle('conflict', 'Try again', async () => shop.git('branch', '--delete', 'plan-1-6'));
      await settle('gate_finding', 'Drop the task', (card) => card.getByText('Give this work up').click());
      await settle('human_task', 'I have done it', async () => {
        const task = page.locator('#task-1-6');
        if ((await task.getAttribute('open')) === null) await task.locator('summary').first().click();
        await task.getByText('Amend, redo or drop').click();
        await task.getByLabel('What to change').fill('Sign it');
        await task.getByRole('button', { name: 'Amend it' }).click();
        await task.getByText('amended', { exact: true }).waitFor();
      });
      await ends();

      expect(shop.git('show', 'plan-1-9:1-6.txt')).toBe('note\nsigned');
      expect(shop.filesOn('plan-1-9').filter((path) => /token|broken/.test(path))).toEqual([]);
      expect(shop.events('reply_refused')).toEqual([]);
    });

    itInSoak("at those that only the report's feedback and the budget bring", async () => {
      const config = { ...ANY_PORT, protected: [{ name: 'db', paths: ['db/**'] }] };
      const tasks = [{ title: 'Add a table', protected_areas: ['db'] }];
      const shop = project({ runtime: 'docker', config, turns: [{ step: 'feedback', result: { tasks } }] });
      await exits(0, shop.run());
      shop.write({ 'docs/private/plans/files/plan/verification-1.json': '{ "comment": "A table too" }' });
      const { settle, ends } = await phoneOn(shop);

      await settle('feedback_approval', 'Run these tasks', async () =>
        shop.setConfig({ ...config, limits: { budget_usd: 0.000_001 } }),
      );
      await settle('config_changed', 'Accept the change');
      await settle('budget', 'Allow as much again');
      await settle('budget', 'Allow as much again');
      await ends();
      expect(shop.branches()).toContain('plan-fb1-1');
    });
  }),
);
