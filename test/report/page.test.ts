import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { describeWithBrowser, newPage } from '../support/browser.js';
import { exits, project, requestChanges, SOON, stepsOf, WRITE_NOTE } from '../support/project.js';
import { itInSoak } from '../support/soak.js';
import { saved, serve, violationsOn } from './served.js';

const markup = (field: string) =>
  `${field}</textarea></pre></title><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>${'w'.repeat(120)}`;
const VERIFICATION = 'docs/private/plans/files/plan/verification';

describeWithBrowser('the report in a browser', () => {
  itInSoak('takes an NG through new work to version 2, and an OK to verified', async () => {
    const verification_items = ['Read the note', 'Print the note'].map((title) => ({ title, expected: 'It is kind.' }));
    const shop = project({
      turns: [
        { task: '1-1', step: 'implement', shell: 'echo "const note = 1;" > note.js', result: { verification_items } },
        { step: 'feedback', expect_prompt: ['Print the note', 'The ink is green'] },
      ],
    });
    expect(await exits(0, shop.run())).toContain('2 items left to check');
    const url = await serve(shop);
    const [page, stale] = [await newPage(1200), await newPage(1200)];
    await Promise.all([page.goto(url), stale.goto(url)]);
    const item = (title: string, on = page) => on.getByRole('group', { name: title });
    expect(await violationsOn(page)).toEqual([]);

    await item('Print the note').getByLabel('NG').check();
    await item('Print the note').getByLabel('Comment').fill('The ink is green');
    await expect
      .poll(() => shop.has(`${VERIFICATION}-1.json`) && shop.read(`${VERIFICATION}-1.json`), SOON)
      .toContain('green');
    expect(await exits(0, shop.run())).toMatch(/1 item left to check:\s+1\. +1-1 +Read the note/);
    await item('Read the note', stale).getByLabel('OK').press('Space');
    await saved(stale);

    await exits(0, shop.run());
    expect(shop.read('plan.md')).toMatch(/### Phase fb1.+- \[x\] \*\*fb1-1\*\*: Mend: Print the note/s);
    expect(shop.git('show', 'plan-fb1-1:plan.md')).toBe(shop.read('plan.md').trimEnd());
    await stale.getByText('report 2').waitFor();
    await stale.getByLabel('Anything else').fill('A late thought');
    await expect.poll(() => page.getByLabel('Anything else').inputValue(), SOON).toBe('A late thought');

    expect(await page.title()).toBe('A plan: report 2');
    expect(await page.locator('.item').first().innerText()).toMatch(
      /1\. Print the note.+NG last time The ink is green.+fb1-1/s,
    );
    expect(await item('Read the note').isVisible()).toBe(false);
    await page.getByLabel('Anything else').fill('');
    await item('Print the note').getByLabel('OK').check();
    await expect
      .poll(() => JSON.parse(shop.read(`${VERIFICATION}-2.json`)), SOON)
      .toMatchObject({ comment: '', items: { 'task/1-1/2': { status: 'ok' } } });
    expect(await exits(0, shop.run())).toContain('verified');
    expect((await shop.status()).state).toBe('verified');
    await page.getByRole('heading', { name: 'Verified' }).waitFor();
  });

  itInSoak("follows a run live, and takes the answers to an agent's and a reviewer's questions", async () => {
    const options = [{ text: markup('blue'), recommended: true }, { text: 'Green' }];
    const escalations = [{ question: markup('question') }];
    const shop = project({
      turns: [
        {
          step: 'implement',
          shell: 'echo "<i>busy</i>"; while [ ! -e "$TMPDIR/go" ]; do sleep 0.2; done',
          result: { status: 'escalated', escalations },
        },
        { ...WRITE_NOTE, expect_prompt: 'Use paper' },
        { step: 'review', result: { ...requestChanges({ needs_human: true, options }), verdict: 'comment' } },
        { step: 'fix', expect_prompt: ['Chosen: Green', 'A dark one'], shell: 'echo green >> 1-1.txt' },
      ],
    });
    shop.write({ '../script.toml': shop.read('../script.toml').replace('$TMPDIR', shop.dir) });
    const running = shop.run();
    await expect.poll(() => stepsOf(shop), SOON).toHaveLength(1);
    const page = await newPage(375);
    await page.goto(await serve(shop));
    await page.locator('.activity').getByText('Bash: echo "<i>busy</i>"').waitFor();
    expect(await violationsOn(page)).toEqual([]);
    shop.write({ '../go': '' });
    await exits(2, running);

    await page.getByLabel('Your answer').fill('Use paper');
    await page.getByRole('button', { name: 'Send my answer' }).click();
    await page.locator('#replies').getByText('queued').waitFor();
    expect(await violationsOn(page)).toEqual([]);
    expect(shop.read((await shop.status()).report.slice(shop.root.length))).toContain('Stopped, and waiting for you');
    await exits(2, shop.run());
    await page.reload();
    await page.getByLabel('Green').check();
    await page.getByLabel('In your own words').fill('A dark one');
    await page.getByRole('button', { name: 'Send my answer' }).click();
    await expect.poll(() => shop.read('docs/private/reviews/plan-1-1-001.md'), SOON).toContain('A dark one');
    expect(await violationsOn(page)).toEqual([]);
    expect(await page.locator('img, i').count()).toBe(0);
    await exits(0, shop.run());
    expect((await shop.status()).report).toMatch(/report-1.html$/);
  });

  it("keeps agents' markup as text at phone width, served and as a file that asks for nothing", async () => {
    const item = {
      title: markup('item'),
      target: markup('target'),
      steps: [markup('step')],
      expected: markup('expected'),
    };
    const links = ['javascript:alert(1)', '//example.com', '/\\example.com', '/notes'].map((target) => ({
      kind: 'screen',
      title: target,
      target,
    }));
    const finding = {
      title: markup('finding'),
      path: markup('path'),
      detail: markup('detail'),
      options: [{ text: markup('option'), recommended: true, defers: true }],
    };
    const result = {
      summary: markup('summary'),
      decisions: [markup('decision')],
      left_for_person: [markup('left')],
      protected_changes: [{ area: 'db', summary: markup('change'), reason: markup('reason') }],
      verification_items: [item, ...links],
    };
    const shop = project({
      plan: '## Tasks\n\n- [ ] **1-1**: Write <u>a note</u>\n  - **Protected**: db\n',
      config: {
        gate: { commands: ['echo "<u>output</u>"'] },
        protected: [{ name: 'db', paths: ['*.html'], review_points: ['Can be undone'] }],
      },
      turns: [
        { step: 'implement', shell: `echo '<img src=x><script>alert(1)</script>' > '<img src=x>.html'`, result },
        {
          step: 'review',
          result: {
            verdict: 'comment',
            summary: markup('review'),
            criteria: [{ number: 1, evidence: markup('evidence') }],
            findings: [finding],
          },
        },
      ],
    });
    await exits(0, shop.run());
    const fields =
      'summary decision left change reason review evidence finding path detail option item target step expected';

    for (const url of [pathToFileURL((await shop.status()).report).href, await serve(shop)]) {
      const page = await newPage(375, url.startsWith('http'));
      const requests: string[] = [];
      page.on('request', (request) => requests.push(request.url().split('?')[0]));
      await page.goto(url);
      for (const summary of await page.locator('details:not([open]) > summary').elementHandles()) await summary.click();

      const text = await page.locator('body').innerText();
      for (const field of fields.split(' ')) expect(text).toContain(markup(field));
      expect(text).toMatch(
        /Protected areas.+Can be undone.+<img src=x>.html.+<script>alert.+<u>output<\/u>.+git merge plan-1-1/s,
      );
      expect(await page.locator('img, u, main script').count()).toBe(0);
      const outward = await page.locator('a:not([href^="#"])').allInnerTexts();
      expect(outward).toEqual(url.startsWith('http') ? ['/notes'] : []);
      expect((await page.screenshot({ fullPage: true })).readUInt32BE(16)).toBe(375);
      expect([...new Set(requests)]).toEqual([url]);
    }
  });
});
