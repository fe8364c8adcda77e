import { expect, it } from 'vitest';
import { ASKS, commandRun, HOUR } from '../core/values.js';
import { describeWithBrowser, newPage } from '../support/browser.js';
import { exits } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';
import { send, serve, violationsOn } from './served.js';
import { staged } from './staged.js';

const textAt = async (url: string) =>
  (await send(url)).text
    .replace(/<(script|style).+?<\/\1>/gs, '')
    .replace(/<[^>]+>/g, ' ')
    .replace(/\s+/g, ' ');

it('shows redos with their notes, and names drops as status does', async () => {
  const shop = staged({ tasks: ['One', 'Two', 'Three', 'Four'] });
  shop.goOn();
  const url = await serve(shop);
  const run = shop.night.state.startedAt;
  await send(url, 'POST', {}, { do: 'redo', run, task: '1-1', redos: '0', note: 'In verse' });
  await send(url, 'POST', {}, { version: '1', partial: '1', 'fate:1-2:0': 'drop' });
  expect(await textAt(url)).toMatch(
    /you want changes.+1-1 is to be redone.+1-2 is to be dropped.+with this note: In verse/,
  );

  shop.night.restack({ dropped: ['1-2'] });
  shop.goOn();
  expect(await textAt(url)).toMatch(
    /Dropped: 1-2.+3 of 3 and 1 dropped.+One done redone You had it done again, with this note: In verse/,
  );
  expect(await exits(0, shop.pilot('status'))).toContain('3 of 3 tasks done, and 1-2 dropped');
  shop.night.restack({ dropped: ['1-1', '1-3', '1-4'] });
  shop.save();
  expect((await send(url)).text).toMatch(/outcome warn"><h2 id="outcome">Every task was dropped/);
});

it('shows the failure in a long log, says that it is cut, and serves the whole', async () => {
  const log = 'tmp/koryluspilot/plan/logs/1-1/002-gate/command-1.log';
  const red = { commands: [commandRun({ exitCode: 1, output: 'ok 100', failures: 'not ok 7 - adds', log })] };
  const shop = staged({ turns: { gate: [red, red] } });
  writeFiles(shop.root, { [log]: 'ok 1\n<b>all of it\n' });
  shop.goOn();
  const url = await serve(shop);
  expect(await textAt(url)).toMatch(/not ok 7 - adds.+Read the whole log.+not ok 7 - adds.+cut short here/);
  expect(await textAt(url)).not.toContain('Save my verdict');
  expect(await send(`${url}?log=${log}`)).toMatchObject({
    text: 'ok 1\n<b>all of it\n',
    headers: { 'content-type': expect.stringContaining('text/plain') },
  });
});

it('shows the wait of one lane among three, the window behind it, and waits as time on the clock', async () => {
  const shop = staged({ tasks: ['One', 'Two', 'Three'], mode: { jobs: 3 } });
  const { night } = shop;
  night.run('1-1 implement');
  while (night.next.some((each) => each.endsWith('start')))
    night.record([
      {
        type: 'task_started',
        task: night.next.find((each) => each.endsWith('start')).split(' ')[0],
        branch: 'b',
        lane: 1,
        start: night.work().start,
      },
    ]);
  const wait = (task: string, length: number) => ({
    type: 'wait_started',
    wait: {
      task,
      role: 'implementer',
      kind: 'quota',
      until: new Date(night.now + length).toISOString(),
      reason: "claude's five-hour quota is full",
    },
  });
  const readings = [
    { window: 'five_hour', percent: 97, resetsAt: null },
    { window: 'weekly', percent: 12, resetsAt: null },
  ];
  night.record([
    { type: 'quota_read', account: 'claude', readings },
    wait('1-1', HOUR / 2),
    wait('1-2', HOUR / 2),
    wait('1-3', 2 * HOUR),
  ]);
  shop.save();
  await shop.hold();
  expect(await textAt(await serve(shop))).toMatch(
    /Running 1-3 waits until \S+ \S+ UTC\S*: claude&#39;s five-hour quota is full.+Time (1h 0m|59m \d+s) quota waits (1h 0m|59m \d+s).+Quota 97% claude five-hour: 97%/,
  );
});

describeWithBrowser('the live page', () => {
  it('follows the whole run in place, at 320 px, and tells of a kill', async () => {
    const shop = staged({ tasks: ['One', 'Two', 'Three'], turns: { '1-2 implement': [ASKS] }, mode: { waits: true } });
    const lock = await shop.hold();
    const page = await newPage(320);
    await page.goto(await serve(shop));
    await page.locator('#task-1-1').getByText('pending').waitFor();
    shop.goOn('1-1 implement');
    await page.locator('#task-1-1').getByText('running').waitFor();

    await page.getByRole('button', { name: 'Pause' }).focus();
    await page.evaluate('scrollTo(0, 500)');
    shop.goOn();
    await page.getByRole('link', { name: 'Needs you (1)' }).waitFor();
    expect(await page.evaluate('document.activeElement.textContent')).toBe('Pause');
    expect(await page.locator('#task-1-3').innerText()).toContain('done');
    const dangling =
      '[...document.querySelectorAll(\'a[href^="#"]\')].map((a) => a.hash).filter((hash) => !document.getElementById(hash.slice(1)))';
    expect(await page.evaluate(dangling)).toEqual([]);

    await page.getByRole('link', { name: 'Tasks', exact: true }).click();
    const [nav, heading] = await Promise.all(['nav', '#tasks h2'].map((each) => page.locator(each).boundingBox()));
    expect(heading.y).toBeGreaterThanOrEqual(nav.y + nav.height);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
    expect(await violationsOn(page)).toEqual([]);
    await lock.release();
    await page.getByRole('heading', { name: 'Interrupted' }).waitFor();
  });
});

it('says that a task waits for its turn, in status and on the page, and that scripted costs are made up', async () => {
  const shop = staged({ tasks: ['One', '+Two'], turns: { implement: [{ costUsd: 2 }] } });
  const mode = { jobs: 1, keepGoing: false, ahead: true };
  shop.night.record([{ type: 'run_resumed', planPath: 'plan.md', script: 'script.toml', mode }]).run('1-1 review');
  while (shop.night.next.length > 1) shop.night.step('1-2');
  shop.save();
  await shop.hold();
  expect(await exits(0, shop.pilot('status'))).toMatch(
    /Spent: .+\$2\.00\. The scripted model makes these figures up.+1-1 +running, review.+1-2 +waiting, review, on 1-1/s,
  );
  expect(await textAt(await serve(shop))).toMatch(/1-1 One running.+1-2 Two waiting/);
});

it('lists a pause from the page among all plans, and promises no step of a run that only waits', async () => {
  const shop = staged({ mode: { waits: true }, turns: { implement: [ASKS] } });
  shop.goOn();
  await shop.hold();
  const form = { do: 'pause', run: shop.night.state.startedAt, partial: '1' };
  expect((await send(await serve(shop), 'POST', {}, form)).text).toBe('The run pauses now.');
  expect(await exits(0, shop.pilot('status', '--all'))).toContain('paused until you let it go on');
  expect(await exits(0, shop.pilot('pause'))).toContain('plan.md was only waiting, and pauses now.');
});
