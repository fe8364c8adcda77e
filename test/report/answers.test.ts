import { expect, it } from 'vitest';
import { answerTo } from '../../src/core/policy/replies/at-stops.js';
import { ASKS, objects } from '../core/values.js';
import { describeWithBrowser, newPage } from '../support/browser.js';
import { SOON } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { saved, serve, startServer, violationsOn } from './served.js';
import { staged } from './staged.js';

const WORDS = 'Put it in pkg/__init__.py,\n  match src/**/*.ts';
const VERIFICATION = 'docs/private/plans/files/plan/verification-1.json';
const item = (title: string) => ({ kind: 'process', title, target: '', steps: [], expected: '' });
const withItems = (...titles: string[]) => ({ result: { verification_items: titles.map(item) } });

describeWithBrowser('what is typed on the page', () => {
  it('reaches the run as typed, through a reload and a dead server, and a stale card keeps it', async () => {
    const options = [{ text: 'Leave it as it is', recommended: false, defers: true }];
    const shop = staged({ turns: { review: [objects({ needs_human: true, options })], fix: [ASKS, ASKS, ASKS] } });
    shop.goOn();
    const server = await startServer(shop);
    const [page, plain] = [await newPage(320), await newPage(320, false)];
    await page.goto(server.url);
    await page.getByLabel('Leave it as it is').check();
    await page.getByLabel('None of these').check();
    await page.getByLabel('In your own words').fill(WORDS);
    await page.reload();
    expect(await page.getByLabel('In your own words').inputValue()).toBe(WORDS);
    expect(await violationsOn(page)).toEqual([]);

    await server.kill();
    await page.getByRole('alert').getByText('Connection lost').waitFor();
    await page.getByLabel('Leave it as it is').check();
    await page.getByRole('button', { name: 'Send my answer' }).press('Enter');
    await page.getByText('Not sent yet').waitFor();
    await serve(shop, new URL(server.url).host);
    await page.locator('#replies').getByText('queued').waitFor();
    await page.getByRole('heading', { name: 'Stopped, and answered' }).waitFor();
    expect(await page.locator('#overview').innerText()).not.toContain('question');
    shop.goOn();
    expect(shop.night.work().reviews[0].answers).toMatchObject([{ chosen: [0], reply: WORDS }]);
    await page.locator('#replies').getByText('taken').waitFor();

    await page.getByLabel('Your answer').fill('Too slow');
    await plain.goto(server.url);
    await plain.getByLabel('Your answer').fill('No script');
    shop.night.say(answerTo(1));
    shop.goOn();
    await page.locator('#unsent').getByText('Too slow').waitFor();
    expect(await page.locator('#stop-3').getByLabel('Your answer').inputValue()).toBe('');
    await plain.getByRole('button', { name: 'Send my answer' }).click();
    expect(await plain.locator('#replies').innerText()).toMatch(/refused.+Stop 2 no longer waits.+No script/s);
    expect(await plain.locator('#stop-3').isVisible()).toBe(true);
    await page.reload();
    expect(await page.locator('#unsent').innerText()).toContain('Too slow');
    expect(await violationsOn(page)).toEqual([]);
  });

  itInSoak('outlives an older tab, and a version whose item is gone', async () => {
    const shop = staged({ turns: { implement: [withItems('Read it', 'Print it')] } });
    shop.goOn();
    const url = await serve(shop);
    const [page, older] = [await newPage(1200), await newPage(1200, false)];
    await Promise.all([page.goto(url), older.goto(url)]);
    const comment = (tab) => tab.getByRole('group', { name: 'Print it' }).getByLabel('Comment');
    await page.getByRole('group', { name: 'Print it' }).getByLabel('NG').check();
    await comment(page).fill('Green ink');
    await expect.poll(() => shop.has(VERIFICATION) && shop.read(VERIFICATION), SOON).toContain('Green ink');
    await page.getByRole('heading', { name: 'Finished, but you want changes' }).waitFor();
    await page.getByRole('status').getByText('Saved').waitFor({ state: 'hidden' });

    await comment(older).fill('Torn');
    await older.getByRole('button', { name: 'Save my verdict' }).click();
    await older.getByText('You marked 1 item NG').waitFor();
    expect(JSON.parse(shop.read(VERIFICATION)).items).toEqual({
      'task/1-1/2': { status: 'ng', comment: 'Green ink\n\nTorn' },
    });

    await page.route('**/?part=live', (route) => route.abort());
    shop.night.restack({ redone: ['1-1'] });
    shop.goOn();
    await comment(page).fill('Green ink, and wet');
    await page.getByText('is closed').waitFor();
    await page.reload();
    expect(await page.locator('#unsent').innerText()).toMatch(/Print it.+Green ink, and wet/s);

    // This version has no item, and a note for a redo is no verdict's business.
    await page.getByText('Amend, redo or drop').click();
    await page.getByLabel('What to change').fill('Perhaps');
    await page.getByRole('button', { name: 'Save my verdict' }).click();
    await saved(page);
    expect(JSON.parse(shop.read(VERIFICATION.replace('-1', '-2')))).toMatchObject({ items: {}, comment: '' });
  });
});
