import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { describeWithBrowser, newPage } from '../support/browser.js';
import { planOf, project, WRITE_NOTE } from '../support/project.js';

const markup = (field: string) =>
  `${field}</pre></title><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>${'w'.repeat(120)}`;

describeWithBrowser('the report in a browser', () => {
  it("shows tasks, reviews, the checklist and branches at phone width, with agents' markup as text", async () => {
    const item = {
      title: markup('item'),
      target: markup('target'),
      steps: [markup('step')],
      expected: markup('expected'),
    };
    const finding = {
      title: markup('finding'),
      detail: markup('detail'),
      options: [{ text: markup('option'), recommended: true, defers: true }],
    };
    const shop = project({
      plan: planOf('**1-1**: Write a note'),
      config: { gate: { commands: ['cat 1-1.txt; echo "<b>output</b>"'] } },
      turns: [
        {
          ...WRITE_NOTE,
          result: { summary: markup('summary'), decisions: [markup('decision')], verification_items: [item] },
        },
        { step: 'review', result: { verdict: 'comment', summary: markup('review'), findings: [finding] } },
      ],
    });
    await shop.run();
    const url = pathToFileURL((await shop.status()).report).href;
    const page = await newPage(375);
    const requests: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(url);
    for (const summary of await page.locator('details:not([open]) > summary').elementHandles()) await summary.click();

    const text = await page.locator('body').innerText();
    for (const field of [
      'summary',
      'decision',
      'review',
      'finding',
      'detail',
      'option',
      'item',
      'target',
      'step',
      'expected',
    ]) {
      expect(text).toContain(markup(field));
    }
    expect(text).toMatch(/This run was scripted.+1 of 1.+Deferred findings.+<b>output<\/b>.+git merge plan-1-1/s);
    expect(await page.locator('img, script, b').count()).toBe(0);
    expect(await page.evaluate('getComputedStyle(document.body).maxWidth')).not.toBe('none');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
    expect(requests).toEqual([url]);
  });
});
