import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { asks } from '../cli/waiting.js';
import { describeWithBrowser, newPage } from '../support/browser.js';
import { exits, planOf, project, SOON, WRITE_NOTE } from '../support/project.js';
import { seededRandom } from '../support/random.js';
import { startServer } from './served.js';

const TASKS = ['1-1', '1-2', '1-3'];
const QUESTIONS = 3;
const MOVES = 40;

describeWithBrowser('replies from two tabs and the command line, with kills of the run and of the server', () => {
  it.each([1, 2, 3])('are each applied exactly once, or refused with their text kept (seed %i)', async (seed) => {
    const random = seededRandom(seed);
    const pick = <T>(all: T[]) => all[Math.floor(random() * all.length)];
    const shop = project({
      plan: planOf(...TASKS.map((id) => `**${id}**: Ask\n  - **Depends on**: none`)),
      config: { report: { addr: '127.0.0.1:0' }, recovery: { max_attempts: 99 } },
      turns: TASKS.flatMap((task) => [...Array(QUESTIONS).fill(asks(task)), { ...WRITE_NOTE, task }]),
    });
    let run = shop.run('--wait');
    await expect.poll(() => shop.events('stopped'), SOON).toHaveLength(TASKS.length);
    let server = await startServer(shop);
    const { url } = server;
    const tabs = [await newPage(375), await newPage(375)];
    for (const tab of tabs) await tab.goto(url);
    // This one hears of nothing until it is reloaded, so its cards go stale.
    await tabs[1].route('**/?part=live', (route) => route.abort());
    /** Each text, and the task that it is for. */
    const said = new Map<string, string>();
    const pending: Promise<unknown>[] = [];
    const kills = { run: 0, server: 0 };
    let isServing = true;

    const fromTab = async (tab, text: string) => {
      const [form, task] = await tab.evaluate(`(() => {
        const free = [...document.querySelectorAll('.stop form')].filter((form) => form.elements.note.value === '');
        const form = free[Math.floor(${random()} * free.length)];
        if (form === undefined) return [];
        form.elements.note.value = ${JSON.stringify(text)};
        form.elements.note.dispatchEvent(new Event('input', { bubbles: true }));
        form.querySelector('button').click();
        return [form.id, form.elements.task.value];
      })()`);
      if (form !== undefined) said.set(text, task);
    };
    const fromCommandLine = (text: string, task = pick(TASKS)) => {
      said.set(text, task);
      pending.push(shop.pilot('answer', task, 'plan.md', `-note=${text}`));
    };
    const moves = [
      (text) => fromTab(tabs[0], text),
      (text) => fromTab(tabs[1], text),
      (text) => Promise.all(tabs.map((tab, index) => fromTab(tab, `${text}${index}`))),
      (text) => fromCommandLine(text),
      () => isServing && pick(tabs).reload(),
      async () => {
        kills.run += Number(run.kill('SIGKILL'));
        await run;
        run = shop.run('--wait');
      },
      async () => {
        isServing = !isServing;
        if (isServing) server = await startServer(shop, new URL(url).host);
        else kills.server += Number(Boolean(await server.kill()));
      },
    ];
    for (let count = 0; count < MOVES; count++) {
      await pick(moves)(` Reply ${count}:\n__${count}__ `);
      await sleep(random() * 600);
    }

    if (!isServing) await startServer(shop, new URL(url).host);
    for (const tab of tabs)
      await expect
        .poll(() => tab.evaluate("Object.keys(localStorage).filter((key) => key.includes('outbox'))"), SOON)
        .toEqual([]);
    await Promise.all(pending);
    for (let count = 0; run.exitCode === null; count++) {
      for (const { task } of (await shop.status()).stops) fromCommandLine(`Last ${count} ${task}`, task);
      await Promise.all(pending);
    }
    await exits(0, shop.run());

    const [applied, refused] = [shop.events('note_left'), shop.events('reply_refused')];
    const page = await (await fetch(url)).text();
    for (const [text, task] of said) {
      const fates = [
        ...applied.filter(({ note }) => note === text),
        ...refused.filter(({ message }) => message.note === text),
      ];
      expect(fates, text).toHaveLength(1);
      expect(fates[0].task ?? shop.events('stopped')[fates[0].message.stop].stop.task).toBe(task);
      expect(page).toContain(text);
    }
    // No stop was passed without its answer.
    expect(applied).toHaveLength(TASKS.length * QUESTIONS);
    expect(Math.min(refused.length, kills.run, kills.server)).toBeGreaterThan(0);
    console.log(`Seed ${seed}: ${applied.length} applied, ${refused.length} refused, kills:`, kills);
  });
});
